"""What a lesson forbids and demands, each with the limits and exceptions that bear on it."""

import re
from dataclasses import dataclass, field

from refl.enforce.rule import Action
from refl.enforce.wording.clauses import Clause, parts_of
from refl.enforce.wording.english import LIMITING, PRONOUNS, verb_of, without_idle_words
from refl.enforce.wording.pronouns import resolved, subject_of
from refl.enforce.wording.scopes import scope_of
from refl.enforce.wording.sentences import sentences_of

# More make a document, whose headings may limit what it says.
_MOST_CLAUSES = 80
_MOST_CHARACTERS = 4000

_BY_MEANS_OF = r"(?:with|via|through|using)"
_TAIL = re.compile(
    rf"(?i)\S+ \S.*? ((?:{LIMITING}|regarding) .+?)(?:(?<!working) {_BY_MEANS_OF} .+)?$"
)
_IS_GENERATED = re.compile(
    r"(?i)(.+?) (?:is|are) (?:(?:auto-?)?generated|(?:build|compiler) output)\b"
)
_IT_IS = re.compile(r"(?i)^(?:it'?s|it is|this is) (?:always |an? )?(\S+)(?: project| repo)?$")
_IS_DONE_WITH = re.compile(
    rf"(?i)^([a-z ]+) (?:is|are) (run|\w+(?=ed)|done|built)(?:ed)? {_BY_MEANS_OF} (.+)"
)
_IS_NO_ORDER = re.compile(
    rf"(?i)^(?:{PRONOUNS}|the|an?|my|our|why|good|nice|great|well|thanks?|sorry|consider|maybe|perhaps|never|\w+ed)\b(?!-)"
    r"|\b(?:is|are|was|were|has|had|did|does|gets|comes|will|would)\b|^[a-z]+[^\Ws]s (?!before)"
)


@dataclass
class Statement:
    phrase: str  # as it would follow "never", or "always"
    forbids: bool
    action: Action = "deny"
    firmness: int = 0  # as a clause's
    limits: list[str] = field(default_factory=list)
    sentence: int = 0  # its number
    verb: frozenset[str] | None = None  # for a phrase with none. None if any use is meant.
    chosen: str | None = None  # the phrase that it is set against


def statements_of(text: str) -> list[Statement]:
    if len(text) > _MOST_CHARACTERS:
        return []
    reader, clauses = _Reader(), 0
    for sentence in sentences_of(text):
        parts = parts_of(sentence)
        clauses += 1 + sum(map(len, parts))
        if clauses > _MOST_CLAUSES:
            return []
        reader.read(parts)
    return reader.statements


class _Reader:
    def __init__(self) -> None:
        self.statements: list[Statement] = []
        self._opening: list[str] = []  # limits that hold for what follows, until others are set
        self._recent: list[Statement] = []  # those that a later exception would be one to
        self._sentences = 0
        self._subject: str | None = None  # what "it" means
        self._previous: Clause | None = None  # the last that was neither a limit nor a reason

    def read(self, parts: list[list[Clause]]) -> None:
        self._sentences += 1
        self._opening = [each for each in self._opening if not each.lower().startswith("before")]
        for place, clauses in enumerate(parts):
            later = [clause for part in parts[place + 1 :] for clause in part]
            self._read_part(clauses, later)

    def _read_part(self, clauses: list[Clause], later: list[Clause]) -> None:
        start, opening = len(self.statements), []
        for place, clause in enumerate(clauses):
            has_begun = len(self.statements) > start
            if clause.role in ("limit", "exception", "label"):
                is_last = place == len(clauses) - 1 and clause.role != "label"
                # "If you must, use B" is about B. "Unless you must" is about what came before.
                if has_begun or is_last or clause.role == "exception":
                    for each in self._recent:
                        each.limits.append(clause.text)
                if not is_last or not self._recent:
                    opening.append(clause.text)
                    self._opening = list(opening)
            elif clause.role != "reason":
                following = next(iter(clauses[place + 1 :] + later), None)
                if statement := self._statement(clause, following, goes_on=place > 0):
                    self._add(statement, starts_anew=statement.forbids and not has_begun)
                    self._note_its_source(statement)
                self._previous = clause

    def _add(self, statement: Statement, starts_anew: bool) -> None:
        statement.limits += self._opening
        statement.sentence = self._sentences
        self._recent = [statement] if starts_anew else [*self._recent, statement]
        self.statements.append(statement)

    def _note_its_source(self, advice: Statement) -> None:
        """To say "A is generated. Edit B instead." is to forbid editing A."""
        fact = _IS_GENERATED.match(self._previous.text) if self._previous else None
        if (
            fact
            and not advice.forbids
            and re.match(r"(?i)edit |change |.* instead$", advice.phrase)
        ):
            self._add(Statement(f"edit {fact[1]}", True, chosen=advice.phrase), starts_anew=False)

    def _statement(
        self, clause: Clause, following: Clause | None, goes_on: bool
    ) -> Statement | None:
        if clause.is_positive:
            self._subject = subject_of(clause.text) or self._subject
        if clause.role == "demand":
            return Statement(clause.text, False, clause.action, clause.firmness)
        if clause.role == "remark":
            return None if _IS_NO_ORDER.search(clause.text) else Statement(clause.text, False)
        ban = Statement(resolved(clause.text, self._subject), True, clause.action)
        before = self._previous if self._previous and self._previous.is_positive else None
        if clause.role == "ban":
            has_no_verb = not verb_of(ban.phrase.split())[0]
            if before and goes_on and has_no_verb and _against(before, ban):
                ban.verb = ban.verb or None
            return ban
        if goes_on and not before and (tail := _TAIL.match(f"use {clause.text}")):
            for each in self._recent[-1:]:
                each.limits.append(tail[1])  # "never A instead of B in tests"
        # "Instead of A, use B" has its advice after it.
        after = following if following and following.role == "demand" else None
        return next(filter(None, (_against(each, ban) for each in (before, after) if each)), None)


def _against(advice: Clause, ban: Statement) -> Statement | None:
    """In "use A for tests, not B", the ban takes its verb and its limit from the advice."""
    text = _IT_IS.sub(r"\1", without_idle_words(advice.text))
    text = _IS_DONE_WITH.sub(r"\2 \1 with \3", text)
    if "branch" in text and (commit := _as_a_commit(ban.phrase)):
        ban.phrase, ban.chosen = commit, text
        return ban
    if not text or (advice.role == "remark" and _IS_NO_ORDER.search(text)):
        return None
    words = text.split()
    verb, _ = verb_of(words)
    is_of_a_tool = len(words) == 1 or re.search(rf"(?i) {_BY_MEANS_OF} ", text)
    ban.verb, ban.chosen = None if is_of_a_tool and "edit" not in verb else verb, text
    if (tail := _TAIL.match(text)) and "edit" not in verb:
        ban.limits.append(tail[1])
    repeated = "in|to|by" if "edit" in verb else "with|via|through|by|from"
    ban.phrase = re.sub(rf"(?i)^(?:{repeated}) ", "", ban.phrase)
    ban.phrase = re.sub(r"(?i)(?<= )ones?$", lambda _: " ".join(words[2:]), ban.phrase)
    if advice.action != "deny":
        ban.action = advice.action
    return ban


def _as_a_commit(phrase: str) -> str | None:
    """To work "on a branch, not on main" is not to commit there."""
    place = re.sub(r"(?i)^(?:on|to|in) ", "", without_idle_words(phrase))
    scope = scope_of(f"on {place}")
    return f"commit to {place}" if scope and scope.branches else None
