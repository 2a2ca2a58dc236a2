"""Programs that run another one: `sudo`, `xargs`, `uv run`, `sh -c` and their like."""

from refl.enforce.shell.command import UNKNOWN, Command, family, joined
from refl.enforce.shell.streams import input_of
from refl.enforce.shell.wrapper_table import (
    BEFORE_SUBCOMMAND,
    NODE_TOOLS,
    SHELLS,
    TAKES_SCRIPT,
    TWO_WORDS,
    WRAPPERS,
    Wrapper,
)


def wrapped_by(command: Command) -> list[Command]:
    name, words = command.name, command.words[1:]
    if name == "find":
        return _found(command)
    if family(name) in ("python", "pypy", "py"):
        return _module(command) or _script_file(command)
    if name in (*SHELLS, "source", ".") and (script := _script_file(command)):
        return script
    folder = command.folder
    if name in TWO_WORDS:
        words, folder = _after_options(BEFORE_SUBCOMMAND, words, folder)
        if name in ("pnpm", "yarn", "bun") and words and words[0] in NODE_TOOLS:
            words = ["x" if name == "bun" else "exec", *words]
        if name == "yarn" and words[:1] == ["workspace"] and words[2:]:
            return [_within(command, [name, *words[2:]], command.runner)]
        if name == "uv" and words[:2] == ["tool", "run"]:
            words = words[1:]
        if name == "mise" and words[:1] in (["exec"], ["x"]) and "--" in words:
            words = ["exec", *words[words.index("--") :]]
        name, words = " ".join([name, *words[:1]]), words[1:]
    if (wrapper := WRAPPERS.get(name)) is None:
        return []
    words, folder = _after_options(wrapper, words, folder)
    words = words[wrapper.skips + (words[:1] == ["{"]) :]  # the grammar does not know `time {`
    start = next((i for i, word in enumerate(words) if "=" not in word), len(words))
    if start == len(words):
        return []
    inner = _within(command, words[start:], name if wrapper.is_runner else command.runner)
    inner.folder, inner.settings = folder, command.settings + words[:start]
    if name == "xargs":
        appends = not any(
            word.startswith(("-I", "-J", "-i")) for word in command.words[: -len(words)]
        )
        inner.words = _with_found(inner.words + ["{}"] * appends, command.piped_from)
        inner.input = inner.piped_from = None
    return [inner]


def script_run_by(command: Command) -> str | None:
    """The text that it hands to a shell."""
    name, words = command.name, command.words[1:]
    if name == "eval":
        return " ".join(words)
    if command.wrapper and command.wrapper.name == "watch" and " " in "".join(command.words[:1]):
        return " ".join(command.words)
    if (option := TAKES_SCRIPT.get(name)) and option in words[:-1] and not command.wrapped:
        return words[words.index(option) + 1]
    if name not in SHELLS:
        return None
    letters, rest = "", iter(words)
    for word in rest:
        if word[:1] not in ("-", "+"):
            if "s" in letters:
                break
            return word if "c" in letters and "n" not in letters else None
        if not word.startswith("--"):
            letters += word[1:]
            if word.endswith(("o", "O")):
                next(rest, None)
    return None if "n" in letters else input_of(command)  # -n only checks the syntax


def _after_options(wrapper: Wrapper, words: list[str], folder: str) -> tuple[list[str], str]:
    valued, folders = wrapper.valued.split(), wrapper.folder.split()
    idle = ["--help", "--version", *wrapper.idle.split()]
    at = 0
    while at < len(words) and words[at].startswith("-"):
        option, has_value, value = words[at].partition("=")
        at += 1
        if option == "--":
            break
        if option in idle:
            return [], folder
        if option[1:2] != "-" and len(option) <= 4 and option.strip("-").isalpha():
            option = f"-{option[-1]}" if option[:2] not in valued else option  # `sudo -Eu me`
        if not has_value and option in valued + folders:
            value, at = "".join(words[at : at + 1]), at + 1
        if option in folders:
            folder = joined(folder, value)
    return words[at:], folder


def _within(wrapper: Command, words: list[str], runner: str) -> Command:
    inner = Command(words, wrapper.text, wrapper.folder)
    inner.wrapper, inner.runner, inner.settings = wrapper, runner, wrapper.settings
    inner.input, inner.piped_from = wrapper.input, wrapper.piped_from
    return inner


def _module(python: Command) -> list[Command]:
    words = python.words
    for at, word in enumerate(words[1:], 1):
        if word.startswith("-m"):
            module = [word[2:], *words[at + 1 :]] if word[2:] else words[at + 1 :]
            return [_within(python, module, f"{python.name} -m")] if module else []
        if word == "-c" or not (word.startswith("-") or words[at - 1] in ("-W", "-X")):
            break
    return []


def _script_file(command: Command) -> list[Command]:
    """`bash deploy.sh` runs what `./deploy.sh` runs."""
    for at, word in enumerate(command.words[1:], 1):
        if not word.startswith("-"):
            is_file = word.endswith((".sh", ".py")) or "/" in word
            return [_within(command, command.words[at:], command.runner)] if is_file else []
        if word.strip("-euxl") or word == "-":
            break
    return []


def _found(find: Command) -> list[Command]:
    commands: list[Command] = []
    words: list[str] | None = None
    for word in find.words:
        if words is None:
            words = [] if word in ("-exec", "-execdir", "-ok", "-okdir") else None
        elif word in (";", "+"):
            commands.append(_within(find, _with_found(words, find), find.runner))
            words = None
        else:
            words.append(word)
    return commands[:20]


def _with_found(words: list[str], source: Command | None) -> list[str]:
    """With the files that `find` supplies, in place of `{}`."""
    if "{}" not in words:
        return words
    files = found_by(source) if source and source.name == "find" else [UNKNOWN]
    at = words.index("{}")
    return words[:at] + files + words[at + 1 :]


def found_by(find: Command) -> list[str]:
    words = find.words[1:]
    end = next((i for i, word in enumerate(words) if word[:1] in "-(!"), len(words))
    is_plain = {"!", "-not", "-prune"}.isdisjoint(words)
    name = words[words.index("-name") + 1] if is_plain and "-name" in words[:-1] else UNKNOWN
    return [f"{folder}/{name}" for folder in words[:end] or ["."]]
