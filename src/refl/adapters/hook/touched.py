"""The programs and paths in a command line, read roughly, since a parser loads too slowly.

A slip here only makes a lesson come early or late. Rules are matched on the parsed shell.
"""

import re
from typing import NamedTuple

_LONGEST, _MOST_WORDS = 4000, 60
_WORD = re.compile(r"""<<|[;&|(\n]|"(?:\\.|[^"\\])*"|'[^']*'|[^\s;&|()<>"']+""")
_RUNNERS = {"sudo", "env", "time", "nohup", "xargs", "npx", "uvx", "bash", "sh"}
_KEYWORDS = {"if", "then", "else", "do", "while", "!", "{"}


class Run(NamedTuple):
    program: str
    words: list[str]  # its arguments that are not options


def runs_in(command: str) -> list[Run]:
    """What a runner such as `sudo` or `uv run` starts is a run too."""
    runs: list[Run] = []
    is_program = True
    for word in _WORD.findall(command[:_LONGEST])[:_MOST_WORDS]:
        if word == "<<" or word.startswith("#"):  # the rest may be prose
            break
        if word in ";&|(\n":
            is_program = True
        elif word.startswith("-"):
            is_program |= word == "-m" and bool(runs) and runs[-1].program.startswith("python")
        elif not is_program:
            word = word.strip("\"'")
            is_program = word in ("run", "exec") and not runs[-1].words
            runs[-1].words.append(word)
        elif "=" not in word and word not in _KEYWORDS:
            if runs and runs[-1].words[-1:] in (["run"], ["exec"]):
                runs[-1].words.append(word)
            runs.append(Run(word.rpartition("/")[2], [word] if "/" in word else []))
            is_program = word in _RUNNERS
    return runs
