"""Parsing with tree-sitter, within a time limit."""

import time
from functools import cache
from importlib.machinery import PathFinder
from typing import Any

from tree_sitter import Language, Node, Parser

_CHUNK = 512


class OutOfTime(Exception):
    pass


def parse(source: bytes, deadline: float) -> Node:
    """`deadline` is in CPU time, so that a busy machine gives the same answer as an idle one."""
    late = False

    # Some inputs take the grammar quadratic time. Ending its input is what stops it.
    def read(offset: int, _: object) -> bytes:
        nonlocal late
        late = late or time.process_time() > deadline
        return b"" if late else source[offset : offset + _CHUNK]

    tree = Parser(_bash()).parse(read)
    if late:
        raise OutOfTime
    return tree.root_node


@cache
def _bash() -> Language:
    return Language(_grammar().language())


def _grammar() -> Any:
    """The package's compiled part alone: its `__init__` imports thirty times as much."""
    package = PathFinder.find_spec("tree_sitter_bash")
    folders = package.submodule_search_locations if package else None
    spec = PathFinder.find_spec("tree_sitter_bash._binding", folders) if folders else None
    if spec and spec.loader and (module := spec.loader.create_module(spec)):
        spec.loader.exec_module(module)
        return module
    import tree_sitter_bash

    return tree_sitter_bash
