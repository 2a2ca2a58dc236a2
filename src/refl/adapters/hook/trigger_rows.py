"""Making the table of triggers from a store's approved memories."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress

from refl.adapters.hook.served import mark_of
from refl.adapters.hook.trigger_table import ANY_PATH, Trigger
from refl.adapters.hook.triggers import triggers_of
from refl.enforce.rule import Rule
from refl.enforce.rule_cache import Cache, Row
from refl.enforce.wildcards import landmarks
from refl.errors import ReflError
from refl.formats import memory
from refl.store.entry_text import text_of
from refl.store.layout import Layout
from refl.store.ledger import Ledger, Written


def caught_up(layout: Layout, rules: Cache, position: str, table: str) -> str:
    """Only what changed since `position` is read."""
    by_path: dict[str, list[Row]] = defaultdict(list)
    for row in rules.rows:
        by_path[row.path] += [row] if row.kind else []
    with closing(Ledger(layout)) as ledger:
        due: Iterable[tuple[str, Written | None]]
        if (touched := ledger.touched_since(position)) is None:
            lines, due = [], ledger.every_file()
        else:
            again = dict.fromkeys(touched)
            kept = (line for line in table.split("\n") if line.rpartition("\t")[2] not in again)
            lines, due = list(filter(None, kept)), again.items()
        for path, written in due:
            with suppress(ReflError):  # recall reports a file that cannot be read
                if memory.folder_of(path) and (written := written or ledger.written(path)):
                    id, text = written[0], text_of(written[2].data, path)
                    found = _keyed(text, [row.lesson()[1] for row in by_path[path]])
                    rows = (Trigger(*each, id, mark_of(text), path) for each in found)
                    lines += ["\t".join(row) for row in rows if "".join(row).isprintable()]
    return "\n".join(["", *sorted(lines), ""])


def _keyed(text: str, rules: list[Rule]) -> Iterator[tuple[str, str, str]]:
    files, commands = triggers_of(text, rules)
    yield from ((_key_of(glob), glob, landmarks(glob)[0]) for glob in files)
    yield from ((*command.partition(" ")[::2], "") for command in commands)


def _key_of(glob: str) -> str:
    """The last plain name in it, or else its suffix."""
    names = [name for name in glob.split("/") if name not in ("", ".", "~")]
    suffixes = [f".{name.rpartition('.')[2]}" for name in names[-1:] if "." in name]
    plain = [each for each in (*suffixes, *names) if set(each).isdisjoint("*?[")]
    return f"/{plain[-1]}" if plain else ANY_PATH
