"""Rules as a person writes them."""

import json

from refl.enforce.reading import rules_of


def rule(kind, **fields):
    (read,) = rules_of(json.dumps({"kind": kind} | fields))
    return read
