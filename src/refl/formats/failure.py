"""The line of a command's output that names its error, and a signature to know it again by."""

import re

from refl.store.files import sha256

# The first pattern that matches any line picks the error.
_ERROR_LINES = (
    r"^(?:E\s+)?[\w.]*(?:Error|Exception)\b(?: \[\w+\])?: ",
    r"(?i)not found|no such file|no module named|cannot find|permission denied|missing script"
    r"|(?:unknown|unrecognized|invalid|illegal) (?:option|argument|command|flag|choice)"
    r"|is not (?:set|recognized)|no rule to make|already in use|connection refused",
    r"(?i)^\W*(?:\w+:? )?(?:error|fatal|err!)\W",
    r"(?i)\b(?:error|failed|cannot|could not|can't|unable|required?|missing|must|refused)\b",
)
_WRAPPER = r"(?i)^(?:exit code|(?:process|command) exited with code) \d+\W*$|complete log of this"
_SHELL_PREFIX = r"^(?:\S*/)?(?:ba|z|da)?sh: (?:(?:line )?\d+: )?|^E\s+"
_INCIDENTAL = r"(?:[A-Za-z]:)?[\w.~-]*(?:[/\\][\w.@~-]+)+|\b[0-9a-f-]{7,}\b|(?<![A-Za-z])\d[\d.:]*"
# A thing that is named differently each time, as in "branch fix-login has no upstream".
_NAMED = re.compile(
    r"(?i)\b(branch|container|pod|job|tag|release|bucket|session)s? "
    r"(?:['\"`]([\w./-]+)['\"`]|(\w+(?:[-_/.]\w+)+))"
)


def error_line(output: str, *, surely: bool = False) -> str | None:
    """With `surely`, the command may have succeeded, so a mere mention of failing is no error."""
    if len(output) > 8000:
        output = f"{output[:4000]}\n{output[-4000:]}"
    lines = [line.strip() for line in re.sub(r"\x1b\[[\d;]*m", "", output).splitlines()]
    lines = [line[:300] for line in lines if line and not re.search(_WRAPPER, line)]
    for rank, pattern in enumerate(_ERROR_LINES[:-1] if surely else _ERROR_LINES):
        if matching := [line for line in lines if re.search(pattern, line)]:
            # A traceback ends with its cause; other tools begin with it.
            return re.sub(_SHELL_PREFIX, "", matching[0 if rank else -1])
    return None


def generalised(text: str, line: str) -> str:
    """The text with `<branch>` and the like for the names that this error happened to have."""
    for noun, quoted, bare in _NAMED.findall(line):
        text = re.sub(rf"(?<![\w-]){re.escape(quoted or bare)}(?![\w-])", f"<{noun.lower()}>", text)
    return text


def signature(line: str) -> str:
    """Equal for errors that differ only in paths, numbers and ids."""
    line = generalised(line, line)
    return sha256(" ".join(re.sub(_INCIDENTAL, "#", line).lower().split()).encode())[:16]
