"""A command's words as options and positional arguments, each in one spelling."""

from functools import lru_cache
from typing import NamedTuple

from refl.enforce.shell import programs
from refl.enforce.shell.command import Command, family


class Option(NamedTuple):
    name: str
    takes_value: bool = False


class Arguments(NamedTuple):
    positional: list[str]
    options: dict[str, list[str]]  # with the values that each was given
    followers: dict[str, str]  # the word after an option that may or may not take a value


@lru_cache(maxsize=8192)
def arguments_of(command: Command) -> Arguments:
    program = family(command.name)
    found = Arguments([], {}, {})
    known, unsure = options_of(program), None
    words = iter(command.words[1:])
    for word in words:
        if word == "--":
            found.options[word] = []
            found.positional.extend(words)
        elif is_option(word):
            for option, value in options_in(word, program, known):
                if value is None and option.takes_value:
                    value = next(words, "")
                found.options.setdefault(option.name, []).extend([] if value is None else [value])
                unsure = option.name if value is None and option.name not in known else None
                if program == "python" and option.name == "-c":
                    return found
        elif not (program == "cargo" and word.startswith("+")):  # a toolchain
            if unsure:
                found.followers[unsure], unsure = word, None
            if not found.positional:
                word = subcommand(program, word)
                known = options_of(program, word)
            found.positional.append(word)
            if program in ("sudo", "env", "xargs", "timeout"):
                found.positional.extend(words)  # the wrapped program's, which is read by itself
    _add_what_is_implied(program, found)
    return found


def is_option(word: str) -> bool:
    return word.startswith("-") and word != "-"


def subcommand(program: str, word: str) -> str:
    return programs.SUBCOMMANDS.get(program, {}).get(word, word)


def needs_no_run(program: str, script: str) -> bool:
    scripts = programs.RUN_IS_OPTIONAL.get(program, ())
    is_built_in = script in programs.BUILT_IN.get(program, ())
    return not is_built_in and (scripts is None or script in scripts)


@lru_cache(maxsize=256)
def options_of(program: str, subcommand: str | None = None) -> dict[str, Option]:
    lists = [programs.COMMON, programs.OPTIONS.get(f"{program} {subcommand}", "")]
    if subcommand is None or program not in programs.OWN_OPTIONS_FIRST:
        lists.insert(1, programs.OPTIONS.get(program, ""))
    known: dict[str, Option] = {}
    for entry in " ".join(lists).split():
        spellings = entry.rstrip("=").split("/")
        known |= dict.fromkeys(spellings, Option(spellings[0], entry.endswith("=")))
    return known


def options_in(
    word: str, program: str, known: dict[str, Option]
) -> list[tuple[Option, str | None]]:
    """`-xf` holds two options, and `--depth=1` or `-mtext` one with its value."""
    name, has_value, value = word.partition("=")
    if name in known or word.startswith("--") or program in programs.NO_CLUSTERS:
        if program in ("go", "terraform", "tofu") and name not in ("--help", "--version"):
            name = name.replace("--", "-", 1)
        return [(known.get(name, Option(name)), value if has_value else None)]
    found: list[tuple[Option, str | None]] = []
    for at, letter in enumerate(word[1:32], 2):
        option = known.get(f"-{letter}", Option(f"-{letter}"))
        rest = word[at:]
        if rest and (option.takes_value or not (rest[0].isalnum() or rest[0] == "*")):
            return [*found, (option, rest.removeprefix("="))]
        found.append((option, None))
    return found


def _add_what_is_implied(program: str, found: Arguments) -> None:
    positional, options, _ = found
    if program == "yarn" and not positional:
        positional.append("install")
    elif positional[:1] == ["run"] and positional[1:] and needs_no_run(program, positional[1]):
        del positional[0]
    elif program == "git" and positional[:1] == ["branch"]:
        if "-D" in options or {"--delete", "--force"} <= options.keys():
            options |= {"-D": [], "--force": []}
    elif program == "git" and positional[:1] == ["push"]:
        for at, refspec in enumerate(positional[2:], 2):
            if refspec.startswith("+"):
                options.setdefault("--force", [])
            if refspec.startswith(":"):
                options.setdefault("--delete", [])
            # What counts is the branch that changes: `HEAD:main` is main, `main:topic` is not.
            positional[at] = refspec.lstrip("+").rpartition(":")[2].removeprefix("refs/heads/")


def only_informs(command: Command) -> bool:
    """It prints its help or its version."""
    words, program = command.words[1:], family(command.name)
    if words in (["--version"], ["-version"], ["-V"], ["-h"], ["version"], ["-help"]):
        return program not in programs.NO_SUBCOMMAND or words[0].startswith("-")
    if words == ["-v"]:
        return program in programs.V_IS_VERSION
    positional, options, _ = arguments_of(command)
    if program in ("git", "npm", "pnpm", "yarn", "pip", "cargo", "go", "uv"):
        return "--help" in options or "-h" in options or positional[:1] == ["help"]
    return "--help" in options
