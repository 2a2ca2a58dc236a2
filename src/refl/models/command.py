"""A command as the model: the prompt goes to its input, and its output is the reply."""

import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from refl.errors import BadInput, Failed
from refl.models.interface import Completion, Message, Passing, Prompt, Style, newest_part
from refl.text import one_line

# A transcript is untrusted text, so these run with their tools off or read-only. They keep no
# session, which `learn` would otherwise meet as a conversation.
AGENTS = {
    "claude": "claude -p --no-session-persistence --strict-mcp-config --tools ''",
    "codex": "codex exec --ephemeral --skip-git-repo-check --sandbox read-only -",
}
_ROLE_LINE = re.compile(r"(?m)^\[(?:system|user|assistant)\]\s*$")  # escaped, lest it start a turn


class Command:
    batch_size = 1
    sha256: str | None = None

    def __init__(self, line: str, settings: Mapping[str, Any]) -> None:
        try:
            words = _words_of(line)
        except ValueError as error:
            raise BadInput(f"The model's command cannot be read: {error}", "Correct it.") from None
        if not words:
            raise BadInput("The model's command is empty", "Write it as `command:PROGRAM ...`.")
        # It runs in an empty folder, so files named from here need their full paths.
        self._words = [os.path.abspath(w) if os.path.isfile(w) and "." in w else w for w in words]
        self.name = f"command:{Path(words[0]).name}"  # its arguments could hold a key
        self._seconds, self.window = settings["model_seconds"], settings["context_tokens"]

    def complete(self, prompt: Prompt, inputs: Sequence[str]) -> list[Completion]:
        completions = []
        for whole in inputs:
            text, truncated = newest_part(whole, self.window)
            completions.append(
                Completion(self._reply(prompt.messages_with_schema(text)), truncated)
            )
        return completions

    def stream(self, messages: Sequence[Message], style: Style) -> Iterator[str]:
        """In one piece, since only the end shows where the reply began."""
        yield self._reply(messages)

    def _reply(self, messages: Sequence[Message]) -> str:
        texts = (_ROLE_LINE.sub(r"\\\g<0>", turn["content"]) for turn in messages)
        script = "".join(
            f"[{m['role']}]\n{text}\n\n" for m, text in zip(messages, texts, strict=True)
        )
        # An echo of the prompt holds the examples' answers, which must not pass for a reply.
        return self._run(f"{script}[assistant]\n").rpartition("[assistant]\n")[2]

    def close(self) -> None:
        """Nothing outlives a call."""

    def _run(self, script: str) -> str:
        program = shutil.which(self._words[0])
        if program is None:
            raise Failed(f"{self._words[0]} was not found", "Install it, or give its full path.")
        with (
            tempfile.TemporaryDirectory() as empty,
            subprocess.Popen(
                [os.path.abspath(program), *self._words[1:]],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                cwd=empty,
                # Its own hooks must neither call it again nor learn from refl's prompts.
                env=os.environ | {"REFL_MODEL": "none", "REFL_AS_MODEL": "1"},
                start_new_session=True,
            ) as process,
        ):
            try:
                output, errors = process.communicate(script.encode(), self._seconds)
            except subprocess.TimeoutExpired:
                raise Passing(
                    f"No answer in {self._seconds} s", "Raise `model_seconds`.", 0
                ) from None
            finally:
                _stop(process)
        if process.returncode:
            said = (errors or output).decode(errors="replace").strip().rpartition("\n")[2]
            problem = f"It ended with status {process.returncode} {_without_keys(said)}".strip()
            raise Passing(problem, "Run it yourself to see why.")
        return output.decode(errors="replace")


def _words_of(line: str) -> list[str]:
    lexer = shlex.shlex(line, posix=True)  # the other mode would pass `''` on with its quotes
    lexer.whitespace_split, lexer.commenters = True, ""
    if sys.platform == "win32":
        lexer.escape = ""  # a backslash divides a path there
    return list(lexer)


def _stop(process: subprocess.Popen[bytes]) -> None:
    if sys.platform == "win32":
        process.kill()
        return
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)


def _without_keys(text: str) -> str:
    for name, value in os.environ.items():
        if len(value) > 7 and re.search("KEY|TOKEN|SECRET|PASSWORD", name):
            text = text.replace(value, f"${name}")
    return one_line(text, 160)
