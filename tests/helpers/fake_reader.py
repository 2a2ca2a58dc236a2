"""A capable model on loopback, which finds the lessons and gives the verdicts that a test sets."""

import json

from fake_servers import completion
from support import chat, user

DOWN = 404, {}, b""


class Reader:
    def __init__(self, store):
        self.store, self.name = store, None
        self.claims = {}  # by words that a user's turn must have
        self.verdicts = {}  # by a lesson's text: a relation and the other's text
        self.rules = {}  # by a lesson's text: the fields of each that is proposed
        self.window_reply = self.comparison_reply = self.rules_reply = None  # in place of those
        self.fails_on = None  # words of a window
        # The lines of each prompt that was sent.
        self.windows, self.comparisons, self.asked_for_rules = [], [], []

    def finds(self, quote, text=None, **fields):
        claim = {"quote": quote, "type": "playbook", "text": text or quote, "confidence": "high"}
        self.claims.setdefault(quote, []).append(claim | fields)

    def learn(self, *transcripts, **options):
        return self.store.learn(*transcripts, model=self.name, **options)

    def session(self, name, *rules, day=None, confidence="high", **fields):
        """A transcript in which the user says each rule, and the model will find it."""
        turns = []
        for rule in rules:
            self.claims.pop(rule, None)
            self.finds(rule, confidence=confidence)
            turns += [user(rule, timestamp=day and f"{day}T09:00:00Z"), "Understood."]
        return chat(*turns, session=name, **fields)

    def answer(self, request):
        text = json.loads(request.body)["messages"][-1]["content"]
        lines = [json.loads(line) for line in text.splitlines()]
        if "turn" in lines[0]:
            self.windows.append(lines)
            if self.fails_on and self.fails_on in text:
                return DOWN
            reply = self.window_reply or self._reading(lines)
        elif "lesson" in lines[0]:
            self.asked_for_rules.append(lines)
            reply = self.rules_reply or self._rules(lines)
        else:
            self.comparisons.append(lines)
            reply = self.comparison_reply or self._comparison(lines)
        return reply if isinstance(reply, tuple) else completion(json.dumps(reply))

    def _reading(self, lines):
        lessons = [
            {"turn": line["turn"]} | claim
            for line in lines
            for words, claims in self.claims.items()
            for claim in claims
            if words in line.get("user", "")
        ]
        return reading(*lessons)

    def _rules(self, lines):
        rules = [
            proposed_rule(line=line["line"], **fields)
            for line in lines
            for fields in self.rules.get(line["lesson"], ())
        ]
        return {"rules": rules}

    def _comparison(self, lines):
        verdicts, above = [], {}
        for line in lines:
            (_, number), (state, text) = line.items()
            if state == "found":
                relation, other = self.verdicts.get(text, (None, None))
                verdict = {"verdict": relation if other in above else "new"}
                verdicts.append(verdict | {"found": number, "line": above.get(other, 0)})
            above[text] = number
        return {"verdicts": verdicts}


def reading(*lessons):
    return {"lessons": lessons, "outcome": "unknown", "shadows": []}


def proposed_rule(stops=(), allows=(), **fields):
    """With every field that the schema asks for."""
    lists = {key: [] for key in ("commands", "first", "files", "text", "unless")}
    call = {"command": "", "ran": [], "file": "", "adds": ""}
    calls = {"stops": call | dict(stops), "allows": call | dict(allows)}
    return {"kind": "command", "action": "deny", "instead": ""} | lists | calls | fields
