"""One program that a command line runs."""

import posixpath

UNKNOWN = "\ufffc"  # stands in a word for what only the running shell knows, such as `$1`

_LAUNCHERS = (".exe", ".cmd", ".bat", ".ps1")


class Command:
    def __init__(self, words: list[str], text: str, folder: str) -> None:
        self.words = words  # without quotes; none for a bare redirection
        self.text = text  # as it was written
        self.folder = folder  # absolute, or from where the line starts
        self.settings: list[str] = []  # `NAME=value`, before the program
        self.outputs: list[tuple[str, bool]] = []  # each file, and whether it is appended to
        self.input: str | None = None  # a here-document
        self.piped_from: Command | None = None
        self.wrapper: Command | None = None  # as `sudo` is of `sudo make`
        self.wrapped: list[Command] = []
        self.runner = ""  # the wrapper that chose its environment, such as `uv run`

    @property
    def name(self) -> str:
        return program_name(self.words[0]) if self.words else ""

    def with_pipe(self) -> str:
        """Its text, after that of the few commands that are piped into it."""
        texts, source = [self.text], self.piped_from
        while source and len(texts) < 8:
            texts, source = [source.text, *texts], source.piped_from
        return " | ".join(texts)

    def wrappers(self) -> "list[Command]":
        return [self.wrapper, *self.wrapper.wrappers()] if self.wrapper else []

    def with_wrapped(self) -> "list[Command]":
        return [self, *(one for inner in self.wrapped for one in inner.with_wrapped())]


def program_name(word: str) -> str:
    name = word.replace("\\", "/").rpartition("/")[2]
    return name[:-4] if name.lower().endswith(_LAUNCHERS) else name


def family(name: str) -> str:
    """`python` for `python3.11`, and `eslint` for `eslint@9`."""
    name = name[:1] + name[1:].partition("@")[0]
    bare = name.rstrip("0123456789.")
    return bare if bare in ("python", "pip", "pypy", "ruby", "php", "perl") else name


def joined(folder: str, path: str) -> str:
    """It starts with `UNKNOWN` if there is no telling where it is."""
    if path.startswith(UNKNOWN) or len(folder) + len(path) > 4096:
        return UNKNOWN
    if folder.startswith(UNKNOWN) and not path.startswith("/"):
        return UNKNOWN
    return posixpath.normpath(posixpath.join(folder, path))
