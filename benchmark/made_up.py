"""Made-up sentences of working and home life, in any number, the same for the same seed."""

import random
import re
from collections.abc import Iterator

_WORDS = {
    "person": "Amara Bruno Chen Dalia Emeka Farid Greta Hiro Ines Jonas Kavya Luis Mina Noor Oskar",
    "relative": "sister brother aunt uncle cousin neighbour landlord niece colleague grandmother",
    "area": "billing search checkout login export reporting shipping inventory mail analytics",
    "part": "service worker database queue cache gateway dashboard pipeline scheduler bucket",
    "stage": "staging production preview sandbox canary",
    "tool": "pnpm pytest terraform docker ruff alembic helm gradle cargo webpack ansible make",
    "fault": "timeout deadlock leak crash regression outage warning conflict slowdown mismatch",
    "act": "deploy restart migrate review profile rename upgrade document monitor archive",
    "day": "Monday Tuesday Wednesday Thursday Friday Saturday Sunday",
    "city": "Lisbon Osaka Nairobi Bergen Quito Tallinn Perth Leeds Pune Tunis Denver Porto",
    "food": "risotto dumplings lentils ramen tacos pancakes curry salad sourdough soup",
    "thing": "bicycle laptop passport piano boiler camera locker car phone umbrella printer key",
    "hobby": "climbing pottery chess rowing gardening sketching running baking singing birding",
    "pet": "cat dog rabbit parrot tortoise",
    "place": "garage attic office kitchen cellar library station gym clinic school",
    "colour": "red green grey blue yellow black white orange",
    "mood": "tiring wonderful dull stressful calm surprising expensive noisy",
}
_STATEMENTS = """\
The {name} {part} listens on port {number} in {stage}.
{person} owns the {name} {part}, so ask before you {act} it.
Run {tool} before you {act} the {area} {part} of {name}.
The {name} {part} had a {fault} on {day}, after {person} changed its {area} settings.
Never {act} {name} in {stage} on a {day}; the {area} {part} depends on it.
Logs of the {name} {part} are kept for {small} days in the {city} region.
The {area} team moved {name} from {tool} to {tool} because of a {fault}.
Set {name}_timeout to {number} when the {stage} {part} shows a {fault}.
The code for {area} lives in src/{name}/{part}.py and {person} reviews changes to it.
The backup of the {name} {part} runs every {day} and takes {small} minutes.
My {relative} {person} is flying to {city} on {day} for a {hobby} course.
I left the {colour} {thing} in the {place}, next to the box from {name}.
We had {food} at {name} in {city}, and the evening was {mood}.
{person} has a {pet} called {name} that sleeps in the {place}.
I spent {small} hours on {hobby} with my {relative}, which was {mood}.
The {thing} from {name} cost {number} and needs a repair by {day}.
The appointment at the {place} in {city} was moved to {day} at {small}.
{person} recommended a book on {hobby} by someone called {name}.
The meeting about the {area} budget is in room {number}, and {person} takes the notes.
My {relative} works at the {place} in {city} and cannot stand {food}.
"""
_REPLIES = """\
Noted. Should I {act} the {area} {part} as well?
That sounds {mood}. How is your {relative} doing?
I ran {tool} and found a {fault} in the {stage} {part}.
Understood. I will remind you on {day}.
Do you want me to tell {person} about the {thing}?
I checked the {area} {part}: {small} tests pass and one shows a {fault}.
Good idea. Is there time for {hobby} before the trip to {city}?
The last change to the {area} {part} was by {person}, {small} days ago.
"""
_SYLLABLES = [first + second for first in "bdfgklmnprstvz" for second in "aeiou"]


def statements(seed: int) -> Iterator[str]:
    return _sentences(_STATEMENTS, seed)


def replies(seed: int) -> Iterator[str]:
    return _sentences(_REPLIES, seed)


def _sentences(patterns: str, seed: int) -> Iterator[str]:
    rng, lines = random.Random(seed), patterns.splitlines()

    def word(slot: re.Match[str]) -> str:
        if slot[1] == "name":
            return "".join(rng.choices(_SYLLABLES, k=rng.choice((2, 3))))
        if slot[1] in ("number", "small"):
            return str(rng.randint(100, 9999) if slot[1] == "number" else rng.randint(2, 20))
        return rng.choice(_WORDS[slot[1]].split())

    while True:
        yield re.sub(r"\{(\w+)\}", word, rng.choice(lines))
