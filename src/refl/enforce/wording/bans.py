"""The phrase after "never", as the things that it forbids and the scope of each."""

import re
from typing import NamedTuple

from refl.enforce.wording import commands
from refl.enforce.wording.english import ANY_USE, LIMITING, verb_of, without_idle_words
from refl.enforce.wording.objects import Setting, things_named
from refl.enforce.wording.pipes import piped
from refl.enforce.wording.scopes import scope_of
from refl.enforce.wording.sentences import is_quoted, plain
from refl.enforce.wording.things import Scope, Thing

Verb = frozenset[str]

_CONNECTOR = re.compile(r"(?i) (or|nor|and|and/or|namely|/) ")
_BY_MEANS_OF = re.compile(r"(?i)((?:[a-z-]+ ){1,6}?)(?:with|using|via|by running|namely) (.+)")
# What is not to be made by hand is to be made by a command.
_BY_HAND = re.compile(
    r"(?i)^(?:manually (?:updat|add|creat|writ)\w* (.+)"
    r"|(?:updat|add|creat|writ)\w* (.+) (?:by hand|manually))$"
)
_LIMITED = re.compile(
    rf"(?i)\b(?:{LIMITING}|that|which|you|i|about|existing|old|applied|merged|other|both|only|is|are"
    r"|together|simultaneously)\b"
)
_A_CLASS = re.compile(
    r"(?i)\b(?:files?|code|folders?|directories|output|artifacts|commands|operations|tools|flags"
    r"|calls|statements|managers|functions|libraries|secrets|editors|helpers|comments|macros"
    r"|app|processes|servers?|watchers|methods|packages|assertions|suppressions|directives|options)$"
)
_HARMFUL = re.compile(
    r"(?i)(?:any )?(?:destructive|dangerous|risky|interactive|unsafe|deprecated) "
)
_MOST_WORDS = 40
_MOST_ITEMS = 8
_LONGEST_UNKNOWN = 4  # words


class Item(NamedTuple):
    things: list[Thing]
    scope: Scope
    verb: Verb


def items_of(phrase: str, verb: Verb | None, outer: Scope, setting: Setting) -> list[Item]:
    """The members of its list that are understood, unless one that is not may limit them."""
    phrase = without_idle_words(_BY_HAND.sub(r"edit \1\2", phrase))
    phrase = re.sub(r"(?i)^(?:work|develop|make changes)(?= on )", "commit", phrase)
    if len(phrase.split()) > _MOST_WORDS or len(_CONNECTOR.findall(phrase)) >= _MOST_ITEMS:
        return []
    reader = _Reader(outer, setting)
    items = reader.list_in(phrase, ANY_USE if verb is None else verb)
    if not items and (means := _BY_MEANS_OF.fullmatch(phrase)):
        # To "kill processes with pkill" is to "use pkill to kill processes".
        purpose = scope_of(f"to {means[1]}")
        reader = _Reader(outer := outer.joined(purpose or Scope()), setting)
        items = (
            reader.list_in(means[2], ANY_USE)
            if purpose and (purpose.purpose or purpose.is_a_dodge)
            else []
        )
    # A limit at the end of a list holds for all of it.
    last = items[-1].scope if items else Scope()
    return [
        each._replace(scope=outer.joined(each.scope if any(each.scope) else last)) for each in items
    ]


class _Reader(NamedTuple):
    outer: Scope
    setting: Setting

    def list_in(self, phrase: str, shared: Verb) -> list[Item]:
        split = _CONNECTOR.split(phrase)
        parts, connectors = split[::2], [*map(str.lower, split[1::2]), ""]
        items: list[Item] = []
        waiting: Verb = frozenset()  # verbs that share an object, as in "edit or delete X"
        start = 0
        while start < len(parts):
            own, rest = verb_of(parts[start].split())
            if own and not rest and _lends_its_object(parts[start + 1 :]):
                waiting, start = waiting | own, start + 1
                continue
            if connectors[start] == "namely" and _is_a_class(parts[start]):
                has_no_verb = len(rest) <= 2 or _HARMFUL.match(parts[start])
                shared, start = own or (shared if has_no_verb else frozenset()), start + 1
                continue
            if connectors[start] == "namely" and _turns_off(parts[start], parts[start + 1]):
                shared, start = ANY_USE, start + 1
                continue
            # The longest reading comes first, since a limit may hold a list of its own.
            for end in range(len(parts), start, -1):
                words = " ".join(split[2 * start : 2 * end - 1]).split()
                if item := self._item(words, shared, waiting):
                    if not (items and self._is_the_advice(item, connectors[:start], items[0])):
                        items.append(item)
                    shared, start = item.verb, end
                    break
            else:
                if not _can_be_passed_over(parts[start], start, connectors[start], items):
                    return []
                shared, start = own or shared, start + 1
            waiting = frozenset()
        return items

    def _is_the_advice(self, item: Item, connectors: list[str], first: Item) -> bool:
        """In "use A instead of B (`A run`)", the bracket is no example of B."""
        program, banned = (each.things[0].patterns[0].split()[0] for each in (item, first))
        return "namely" in connectors and program != banned and program in self.setting.recommended

    def _item(self, words: list[str], shared: Verb, waiting: Verb) -> Item | None:
        for length in range(len(words), 0, -1):
            head = words[:length]
            scope = scope_of(" ".join(words[length:]))
            if scope is None:
                continue
            if not waiting and not is_quoted(head[0]) and (operation := commands.operation(head)):
                if scope.during and words[length].lower() in ("with", "using"):
                    return None  # only that way of doing it is forbidden
                return Item([operation], scope, frozenset({"run"}))
            if pipe := piped(head):
                return Item([pipe], scope, frozenset({"pipe"}))
            own, name = verb_of(head)
            readings = [(own | waiting, name)] if own else []
            for verb, named in (*readings, (shared, head)):
                if things := things_named(verb, named, self.outer.joined(scope), self.setting):
                    return Item(things, scope, verb)
        return None


def _lends_its_object(later: list[str]) -> bool:
    """In "commit or edit X" it does. In "commit or push anything" each verb stands alone."""
    for part in later:
        words = part.split()
        own, rest = verb_of(words)
        if rest:
            is_operation = any(commands.operation(words[:n]) for n in range(2, len(words) + 1))
            return bool(own) and not is_operation and not own & {"use", "run"} and rest[0] != "to"
    return False


def _is_a_class(part: str) -> bool:
    """Like "risky commands", of which the examples that follow are what can be checked."""
    words = part.split()
    is_plain = len(words) <= _LONGEST_UNKNOWN + 1 and not any(map(is_quoted, words))
    return is_plain and bool(_A_CLASS.search(part)) and not _LIMITED.search(part)


def _turns_off(part: str, example: str) -> bool:
    """Like "disable signing", where the example is the option that does it."""
    is_a_switch = plain(example).startswith(("--no-", "--skip-"))
    return (
        is_a_switch
        and bool(re.match(r"(?i)(?:disabl|skip|bypass)", part))
        and not _LIMITED.search(part)
    )


def _can_be_passed_over(part: str, place: int, connector: str, items: list[Item]) -> bool:
    """An unknown member of a list, such as "secrets" in "never commit secrets or `.env`"."""
    part = re.sub(r"(?i)^(?:any )?other ", "", part) if place else part
    own, name = verb_of(part.split())
    if _LIMITED.search(part) or len(name) > _LONGEST_UNKNOWN:
        return False
    if connector == "namely" or (items and any(items[-1].scope) and not own):
        return False  # what follows is only a part of it, or it goes on with a limit
    if place == 0:  # after an unknown verb, the others are not known to be forbidden
        return bool(own) or len(name) == 1
    # In "never rebase or amend pushed commits", the end limits the start too.
    follows_an_operation = bool(items) and items[-1].verb == {"run"}
    return not follows_an_operation or bool(own & {"use", "run"}) or (len(name) == 1 and not own)
