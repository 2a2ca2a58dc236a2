"""Parsing with tree-sitter, within a time limit."""

import time
from functools import cache
from importlib.machinery import PathFinder
from typing import Any

from tree_sitter import Language, Node, Parser

_CHUNK = 512
# A far longer pipeline overflows tree-sitter's stack, or takes it quadratic memory once it is read.
_MOST_PIPES = 2500


def parse(source: bytes, deadline: float) -> tuple[Node, bool]:
    """The tree, and whether it is of all the source.

    `deadline` is in CPU time, so that a busy machine gives the same answer as an idle one.
    """
    end = len(source)
    if source.count(b"|") > _MOST_PIPES:
        end -= len(source.split(b"|", _MOST_PIPES)[-1])

    # Some inputs take the grammar quadratic time. Ending its input is what stops it.
    def read(offset: int, _: object) -> bytes:
        nonlocal end
        if time.process_time() > deadline:
            end = 0
        return source[offset : min(offset + _CHUNK, end)]

    root = Parser(_bash()).parse(read).root_node
    return root, end == len(source)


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
