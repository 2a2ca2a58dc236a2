"""What a command line runs and writes. The parser loads only when it is first needed."""


def writes(command: str, top: str | None = None) -> bool:
    """Whether it edits files, so that checks which ran before it are out of date."""
    from refl.enforce.shell.signs import may_write

    if not may_write(command):
        return False
    from refl.enforce.shell.script import script_of
    from refl.enforce.shell.writing import is_edit

    return any(is_edit(one, top) for one in script_of(command).commands)
