"""Programs that run another one: `sudo`, `xargs`, `uv run`, `sh -c` and their like."""

from typing import NamedTuple

from refl.enforce.shell.command import UNKNOWN, Command, family, joined
from refl.enforce.shell.streams import input_of


class _Wrapper(NamedTuple):
    valued: str = ""  # its options that take a value
    idle: str = ""  # those with which it runs nothing
    folder: str = ""  # those that name the folder to run in
    skips: int = 0  # its own arguments, before the program
    is_runner: bool = False  # it chooses the environment or the version


_NODE = _Wrapper("-p --package -w --workspace -F --filter -c --call", is_runner=True)
_UV = _Wrapper(
    "--with -w --with-requirements --with-editable --from -p --python --project --package --extra "
    "--group --only-group --no-group --env-file --index --index-url --config-file --cache-dir",
    folder="--directory",
    is_runner=True,
)
_RUNNER = _Wrapper("-n --name -p --prefix -e --environment --spec", is_runner=True)
_WRAPPERS = {
    "sudo": _Wrapper("-u --user -g --group -h -p -C -R -T -U", "-l -v -e -k", "-D --chdir"),
    "doas": _Wrapper("-u -C"),
    "env": _Wrapper("-u --unset", folder="-C --chdir"),
    "time": _Wrapper("-f --format -o --output"),
    "timeout": _Wrapper("-s --signal -k --kill-after", skips=1),
    "gtimeout": _Wrapper("-s --signal -k --kill-after", skips=1),
    "nice": _Wrapper("-n --adjustment"),
    "ionice": _Wrapper("-c -n", "-p"),
    "stdbuf": _Wrapper("-i -o -e"),
    "flock": _Wrapper("-w --timeout -E", skips=1),
    "taskset": _Wrapper(idle="-p", skips=1),
    "watch": _Wrapper("-n --interval"),
    "xargs": _Wrapper("-a -d -E -I -J -L -n -P -s --max-args --max-procs --delimiter --arg-file"),
    "command": _Wrapper(idle="-v -V"),
    "exec": _Wrapper("-a"),
    "dotenv": _Wrapper("-e -f -v"),
    "xvfb-run": _Wrapper("-n -s --server-args"),
    **dict.fromkeys(("builtin", "nohup", "setsid", "caffeinate", "cross-env"), _Wrapper()),
    **dict.fromkeys(("npx", "bunx", "pnpx", "corepack", "npm exec", "bun x"), _NODE),
    **dict.fromkeys(("pnpm exec", "pnpm dlx", "yarn exec", "yarn dlx"), _NODE),
    **dict.fromkeys(("uv run", "uvx"), _UV),
    **dict.fromkeys(("poetry run", "pipenv run", "pdm run", "hatch run", "rye run"), _RUNNER),
    **dict.fromkeys(("pipx run", "pixi run", "conda run", "mamba run", "bundle exec"), _RUNNER),
}
# Options that may stand between such a program and its `run` or `exec`.
_BEFORE_SUBCOMMAND = _Wrapper("-F --filter --project --prefix -P", folder="-C --dir --directory")
_TWO_WORDS = {name.split()[0] for name in _WRAPPERS if " " in name}
# `yarn jest` runs jest. Any other word there may be a script of the project's.
_NODE_TOOLS = (
    "biome",
    "eslint",
    "jest",
    "playwright",
    "prettier",
    "prisma",
    "tsc",
    "tsx",
    "vitest",
)
_SHELLS = ("sh", "bash", "zsh", "dash", "ksh", "ash", "fish")


def wrapped_by(command: Command) -> list[Command]:
    name, words = command.name, command.words[1:]
    if name == "find":
        return _found(command)
    if family(name) in ("python", "pypy", "py"):
        return _module(command) or _script_file(command)
    if name in (*_SHELLS, "source", ".") and (script := _script_file(command)):
        return script
    folder = command.folder
    if name in _TWO_WORDS:
        words, folder = _after_options(_BEFORE_SUBCOMMAND, words, folder)
        if name in ("pnpm", "yarn", "bun") and words and words[0] in _NODE_TOOLS:
            words = ["x" if name == "bun" else "exec", *words]
        name, words = " ".join([name, *words[:1]]), words[1:]
    if (wrapper := _WRAPPERS.get(name)) is None:
        return []
    words, folder = _after_options(wrapper, words, folder)
    words = words[wrapper.skips :]
    start = next((i for i, word in enumerate(words) if "=" not in word), len(words))
    if start == len(words):
        return []
    inner = _within(command, words[start:], name if wrapper.is_runner else command.runner)
    inner.folder, inner.settings = folder, command.settings + words[:start]
    if name == "xargs":
        inner.words = _with_found(inner.words, command.piped_from)
        inner.input = inner.piped_from = None
    return [inner]


def script_run_by(command: Command) -> str | None:
    """The text that it hands to a shell."""
    name, words = command.name, command.words[1:]
    if name == "eval":
        return " ".join(words)
    if command.wrapper and command.wrapper.name == "watch" and " " in "".join(command.words[:1]):
        return " ".join(command.words)
    if name not in _SHELLS:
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


def _after_options(wrapper: _Wrapper, words: list[str], folder: str) -> tuple[list[str], str]:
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
    """With the files that `find` supplies, in place of `{}` or at the end."""
    files = found_by(source) if source and source.name == "find" else [UNKNOWN]
    if "{}" not in words:
        return words + files
    at = words.index("{}")
    return words[:at] + files + words[at + 1 :]


def found_by(find: Command) -> list[str]:
    words = find.words[1:]
    end = next((i for i, word in enumerate(words) if word[:1] in "-(!"), len(words))
    is_plain = {"!", "-not", "-prune"}.isdisjoint(words)
    name = words[words.index("-name") + 1] if is_plain and "-name" in words[:-1] else UNKNOWN
    return [f"{folder}/{name}" for folder in words[:end] or ["."]]
