"""From a syntax tree to its commands, in the order in which they run."""

import time
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from tree_sitter import Node

from refl.enforce.shell.command import UNKNOWN, Command, joined
from refl.enforce.shell.words import Words

T = TypeVar("T")
Step = Node | Callable[[], object]

_AT_EACH_END = 2000  # of a script's statements, or of a command's words
_REDIRECTS = ("file_redirect", "heredoc_redirect", "herestring_redirect")
_OUTPUTS = (">", ">>", "&>", "&>>", ">|", ">&")


class Walk:
    """It keeps its own stack, since `a && b && ...` nests as deep as it is long.

    The grammar hangs a redirection or a pipe on the whole list before it. Here, as in the
    shell, they belong to the last command.
    """

    def __init__(self, source: bytes, folder: str) -> None:
        self.words = Words(source)
        self.commands: list[Command] = []
        self.is_whole = True
        self.folder = self.previous_folder = folder
        self.pushed: list[str] = []
        self.exported: list[str] = []
        self.last: Command | None = None
        self.pipe: Command | None = None

    def through(self, statements: list[Node], deadline: float) -> None:
        stack: list[Step] = [*reversed(self._ends(statements))]
        while stack:
            if time.process_time() > deadline:
                # The last command may lack its redirections, and the arguments among them.
                self.commands, self.is_whole = self.commands[:-1], False
                return
            step = stack.pop()
            if isinstance(step, Node):
                stack += reversed(self._steps(step))
            else:
                step()

    def _ends(self, items: list[T]) -> list[T]:
        if len(items) <= 2 * _AT_EACH_END:
            return items
        self.is_whole = False
        return items[:_AT_EACH_END] + items[-_AT_EACH_END:]

    def _steps(self, node: Node) -> list[Step]:
        kind, children = node.type, self._ends(node.children)
        if kind == "command":
            redirects = [child for child in children if child.type in _REDIRECTS]
            parts = [child for child in children if child.type not in _REDIRECTS]
            # Substitutions run first. An assignment here is for this command alone.
            values = [p.children[-1] if p.type == "variable_assignment" else p for p in parts]
            nested = [value for value in values if value.descendant_count > 2]
            return [*nested, partial(self._run, node, parts), *redirects]
        if kind in ("|", "|&"):
            self.pipe = self.last
        elif kind in _REDIRECTS:
            return self._redirect(node)
        elif kind == "subshell":
            return [*children, partial(setattr, self, "folder", self.folder)]
        elif kind in ("command_substitution", "process_substitution"):
            restore = partial(self._restore, self.folder, self.last, self.pipe)
            self.pipe = None
            return [*children, restore]
        elif kind == "redirected_statement" and not node.child_by_field_name("body"):
            self._add(Command([], self.words.text(node), self.folder))
        elif kind in ("variable_assignment", "for_statement"):
            self._assign(node)
        elif kind == "declaration_command" and children[0].type == "export":
            self.exported = [*self.exported, *map(self._setting, children[1:])][-20:]
        elif kind in ("binary_expression", "expansion", "case_item"):
            return [*node.named_children]  # where `|` is no pipe
        return [*children]

    def _restore(self, folder: str, last: Command | None, pipe: Command | None) -> None:
        self.folder, self.last, self.pipe = folder, last, pipe

    def _add(self, command: Command) -> Command:
        command.piped_from, self.pipe, self.last = self.pipe, None, command
        self.commands.append(command)
        return command

    def _assign(self, node: Node) -> None:
        name = node.child_by_field_name("name") or node.child_by_field_name("variable")
        value = node.child_by_field_name("value")
        if name:
            self.words.assign(self.words.text(name), self.words.value(value) if value else UNKNOWN)

    def _setting(self, node: Node) -> str:
        return "".join(map(self.words.value, node.children))

    def _run(self, node: Node, parts: list[Node]) -> None:
        command = Command([], self.words.text(node), self.folder)
        command.settings += self.exported
        for part in parts:
            if part.type == "variable_assignment":
                command.settings.append(self._setting(part))
            elif part.type != "subshell":
                word = part.children[0] if part.type == "command_name" else part
                command.words += self.words.values(word)
        command.words = self._ends(command.words)
        self._add(command)
        if command.words and command.words[0] in ("cd", "pushd", "popd"):
            self._change_folder(*command.words)

    def _change_folder(self, how: str, *arguments: str) -> None:
        to = next((word for word in arguments if word == "-" or word[:1] != "-"), None)
        if how == "popd":
            folder = self.pushed.pop() if self.pushed else UNKNOWN
        elif to == "-":
            folder = self.previous_folder
        else:
            folder = joined(self.folder, self.words.variables["HOME"] if to is None else to)
        if how == "pushd":
            self.pushed.append(self.folder)
        self.previous_folder, self.folder = self.folder, folder

    def _redirect(self, node: Node) -> list[Step]:
        command = self.last or self._add(Command([], self.words.text(node), self.folder))
        children = node.children
        if node.type == "herestring_redirect":
            command.input = self.words.value(children[-1]) + "\n"
        elif node.type == "heredoc_redirect":
            bodies = [child for child in children if child.type == "heredoc_body"]
            command.input = "".join(map(self.words.text, bodies))
            for word in node.children_by_field_name("argument"):
                command.words += self.words.values(word)
        elif targets := node.children_by_field_name("destination"):
            operator = next(child.type for child in children if not child.is_named)
            target = self.words.value(targets[0])
            if operator in _OUTPUTS and not (operator == ">&" and target.isdigit()):
                command.outputs.append((joined(self.folder, target), operator.endswith(">>")))
            for word in targets[1:]:  # arguments that come after the redirection
                command.words += self.words.values(word)
        return [*children]
