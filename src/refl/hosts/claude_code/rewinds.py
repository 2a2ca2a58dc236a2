"""Which lines of a Claude Code session a rewind left behind.

The records form a tree, but most of its forks are parallel tool calls and progress notes. So the
file is taken as exchanges, each a prompt and the lines after it, and only a prompt can fork.
"""

import re
from bisect import bisect
from collections.abc import Callable

from refl.formats.transcripts.model import Record, Records, label, mapping, objects
from refl.formats.transcripts.records import skimmed

_UUID_KEY = b'"uuid":'
_UUID = re.compile(rb'"uuid": ?"([\w-]+)"')
_BOOKKEEPING = re.compile(rb'"type":"(?:progress"|system"|file-history-|api-request)')
_REPLY_OR_RESULT = re.compile(rb'"(?:role": ?"assistant"|tool_use_id":)')
_OPENING = 1000  # bytes in which a line nearly always shows what it is
_NOT_A_PROMPT = ("isSidechain", "isMeta", "isCompactSummary")


def on_live_branch(records: Records) -> Callable[[int], bool]:
    """A test of a line's number. The live branch runs from the last prompt back to the start."""
    if not any(record.get("parentUuid") for _, record in records):
        return lambda line: True  # no tree, as in a file that another tool converted
    starts, parents = _exchanges(records)
    live, exchange = {0}, len(starts)
    while exchange:
        live.add(exchange)
        exchange = parents[exchange - 1]
    return lambda line: bisect(starts, line) in live


def is_bookkeeping(line: bytes) -> bool:
    """Such lines are much of a file. A type before any inner object is the record's own."""
    return bool(_BOOKKEEPING.search(line, 0, line.find(b"{", 1)))


def _exchanges(records: Records) -> tuple[list[int], list[int]]:
    """Each one's first line, and the one that it follows. They count from 1."""
    starts: list[int] = []
    parents: list[int] = []
    exchange_of: dict[str, int] = {}
    before_root: dict[str | None, int] = {}  # by session, since a file can hold several
    for line, record in skimmed(records, _only_the_id):
        id, current = record.get("uuid"), len(starts)
        if not isinstance(id, str) or id in exchange_of:  # resuming can write a record again
            continue
        if "type" in record and _is_prompt(record):
            if parent := label(record.get("parentUuid")):
                # After a broken line the parent is unknown. What came before must not be lost.
                parents.append(exchange_of.get(parent, current))
            elif "parentUuid" in record:
                parents.append(before_root.setdefault(label(record.get("sessionId")), current))
            else:
                parents.append(current)
            starts.append(line)
        exchange_of[id] = len(starts)
    return starts, parents


def _only_the_id(line: bytes) -> Record | None:
    """Decoding every line twice would double the cost, so only a likely prompt is decoded."""
    is_other = _REPLY_OR_RESULT.search(line, 0, _OPENING) or is_bookkeeping(line)
    if not is_other and (b'"user"' in line or b'"queued_command"' in line):
        return None
    found = _UUID.match(line, max(line.rfind(_UUID_KEY), 0))
    return {"uuid": found[1].decode()} if found else {}


def _is_prompt(record: Record) -> bool:
    if record.get("type") != "user":
        is_queued = mapping(record.get("attachment")).get("type") == "queued_command"
        return is_queued and not record.get("isSidechain")
    blocks = objects(mapping(record.get("message")).get("content"))
    is_result = any(block.get("type") == "tool_result" for block in blocks)
    return not is_result and not any(map(record.get, _NOT_A_PROMPT))
