"""The cells under a heading that means a secret: in CSV, Markdown, and SQL's input and output."""

from collections.abc import Iterator

from refl.secrets.clues import pattern
from refl.secrets.found import Secret
from refl.secrets.links import MARGIN
from refl.secrets.names import Name
from refl.secrets.values import is_invented, is_stand_in

_ENDS_A_CELL = r"[\"`*]{0,2} *(?:[|\t,;)]|\r?\n)"
_HEADING = r"[\"`*\s]*(?:[\w-]+(?: [\w-]+){0,2}[\"`*\s]*)?"
_ROW = rf"{MARGIN}([^\n]{{1,400}})(?:\n|\Z)"
_RULE = r"[-+|:= \r]+"
_TO_VALUES = r"(?i)[\w\"`, ]{0,300}\)\s{0,9}values"
_TUPLE = r"[\s,]{0,40}\(((?:'[^'\n]{0,300}'|\(\)|[^'()]){1,300}+)\)"
_ITEM = r"'([^']*)'|[^\s,']+"


def column(text: str, name: Name) -> Iterator[Secret]:
    if not pattern(_ENDS_A_CELL).match(text, name.end, name.end + 60):
        return
    if values := pattern(_TO_VALUES).match(text, name.end):
        cells = _inserted(text, values.end(), name.before.rpartition("(")[2].count(","))
    else:
        cells = _below(text, name)
    for cell in cells:
        # Going on past a row without a secret would read it again for every heading above it.
        if not is_invented(word := text[cell.start : cell.end]) or is_stand_in(word):
            return
        yield cell


def _below(text: str, name: Name) -> Iterator[Secret]:
    right = text[name.end : name.end + 400].partition("\n")[0]
    left = pattern(rf'.*: "|{MARGIN}').sub("", name.before, 1)
    heading = left + name.text + right
    mark = next((each for each in "|\t,;" if each in heading), None)
    if not mark or heading.rstrip().endswith((",", ";")):  # a list in code
        return
    if not all(map(pattern(_HEADING).fullmatch, heading.split(mark))):
        return
    place, at = left.count(mark), name.end + len(right) + 1
    while row := pattern(_ROW).match(text, at):
        if not pattern(_RULE).fullmatch(row[1]):
            cells = row[1].split(mark)
            if len(cells) != heading.count(mark) + 1:
                return
            cell = cells[place].strip(' \r"`')
            start = text.index(cell, row.start(1) + sum(len(each) + 1 for each in cells[:place]))
            yield Secret(start, start + len(cell))
        at = row.end()


def _inserted(text: str, at: int, place: int) -> Iterator[Secret]:
    while row := pattern(_TUPLE).match(text, at):
        items = list(pattern(_ITEM).finditer(text, *row.span(1)))
        if place >= len(items) or not items[place][1]:
            return
        yield Secret(*items[place].span(1))
        at = row.end()
