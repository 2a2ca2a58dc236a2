"""Install lines that take whichever version is newest."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby

from refl.scan.checks.source import Source
from refl.scan.finding import Finding

_CUES = "pip pip3 pipx pipenv uv uvx poetry pdm npm npx pnpm bun bunx yarn"
_EXACT = re.compile(r"===?\d[^*,]*|v?\d+\.\d+\.\d+\S*")


def check(source: Source) -> Iterator[Finding]:
    if source.words.keys().isdisjoint(_CUES.split()):
        return
    # These are slow to import, and most files name no installer.
    from refl.scan.dependencies.commands import read_commands
    from refl.scan.dependencies.model import Found, TooMany

    found = Found()
    with suppress(TooMany):  # the check of dependencies reports that
        read_commands(found, source.path, source.folded)
    loose = (x for x in found.dependencies if not x.url and not _EXACT.fullmatch(x.specifier))
    for line, packages in groupby(loose, lambda each: each.place.line):
        names = list(dict.fromkeys(each.name[:60] for each in packages))
        message = f"installs with no exact version: {', '.join(names[:8])}"
        yield source.finding("unpinned-install", "low", line, message)
