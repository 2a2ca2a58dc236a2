"""Word lists for comparing claims, and a stemmer to look words up in them."""

import re
from functools import cache, lru_cache
from pathlib import Path

from Stemmer import Stemmer

_DERIVED = re.compile(r"...(?:ly|ing|ed|ion|ity|ment|ness|ful|ive|ous|ble|ate|[ae]n(?:ce|t)|al)s?$")
# Each would share a stem with a word that means something else, as `production` with `product`.
_NOT_STEMMED = frozenset(
    """production customer developer manager provider maintainer optional informal relative literal
    important importance exception responsive responsibility busy""".split()  # noqa: SIM905
)
_ABBREVIATION = re.compile(r"[b-df-hj-np-tv-xz]{3,}")  # Snowball leaves the plural of `pdf` alone


@lru_cache(maxsize=20_000)
def stem(word: str) -> str:
    """The same for a word's usual forms, and for British and American spelling."""
    singular = word.removesuffix("s")
    if singular in _NOT_STEMMED or _ABBREVIATION.fullmatch(singular):
        return singular
    word = re.sub(r"(?<=\w{3})is(?=e|ing|ation)", "iz", word)
    word = re.sub(r"(?<=\w{3})our(?=s?$)", "or", word)
    return str(Stemmer("english", 0).stemWord(word))  # a new one, since threads cannot share it


def is_common(word: str) -> bool:
    """Whether a word is ordinary English, as opposed to the name of something."""
    root = stem(word.lower())
    return root in _common_stems() or root in SYNONYMS or bool(_DERIVED.search(word))


@cache
def _common_stems() -> frozenset[str]:
    return frozenset(Path(__file__).with_name("common_stems.txt").read_text("utf-8").split())


def _stems(words: str) -> frozenset[str]:
    return frozenset(map(stem, words.split()))


def _groups(lines: str) -> dict[str, str]:
    """For each word on a line, the line's first word."""
    rows = [[stem(word) for word in line.split()] for line in lines.split(";")]
    return {word: row[0] for row in rows for word in row}


GRAMMAR = frozenset(
    """a about across actually again all already also always am an and another any anymore anything
    anywhere are as at be been being both but by can could did do does doing done each else even
    ever every everything everywhere for from had has have he her here hers him his how i if in into
    is it its just let may me might mine must my myself of off on onto one ones only or other our
    ours out per please really shall she should so some something still such than that the their
    them themselves then there these they this those through to too up us very via was we were what
    whatever when whenever where whether which while who whose why will with within would you your
    yours im ive id ill u ur pls""".split()  # noqa: SIM905
)
# Verbs and nouns that any rule could be worded with. Not stems, or `apply` would take `app` along.
LIGHT = frozenset(
    word + ending
    for word in """use using used make sure ensure need needed want like prefer preference preferred
    keep kept get got go goes going went put give given write written writing wrote run ran running
    set located stay stick user name named repo repository project codebase team company time
    remember note rule convention policy require required allow allowed listen available served held
    hold called hosted built managed sit throw enjoy take taken happen thing way default standard
    count treat contain belong find direct directly straight long fine okay instead rather assistant
    follow apply provide include included add added adding""".split()  # noqa: SIM905
    for ending in ("", "s")
)
LIGHT_NOUNS = ("user", "team", "project", "repo", "company", "name", "time", "policy", "rule")
# Too light to be terms, yet "run the tests" is not "write the tests".
DISTINCT_VERBS = {"run", "runs"}, {"write", "add", "include"}
# After these, another name is one more thing to do, and no replacement.
ADDITIVE = frozenset(("add", "adding", "include", "including", "import", "install", "cc"))
# Talk about rules, as opposed to what a rule is about.
ABOUT_RULES = _stems(
    """code coding codebases style convention guideline standard practice principle instruction
    important importance crucial essential key best good consistent consistency consistently
    maintain follow following adhere adopt implement aspect point topic focus emphasize specific
    new previous few slight slightly help improve ensure readability maintainability clarity quality
    mind forget"""
)
CHANGE = frozenset(
    """now moved migrated switched changed renamed replaced upgraded raised lowered bumped increased
    reduced relocated went postponed shifted rewrote ported swapped anymore today yesterday nowadays
    recently finally became""".split()  # noqa: SIM905
)
# What narrows a rule to one case among several.
QUALIFIERS = _stems(
    """production staging development test local remote internal external public private unit
    integration read primary backup new old legacy frontend backend mobile except unless"""
)
# What a thing has one of, so that another name is a changed value.
SINGLE_VALUED = _stems(
    """manager owner lead home live built hosted licensed level timezone zone region shell editor
    branch boss maintainer provider database language currency"""
)
SYNONYMS = _groups(
    """production prod; database db; configuration config; directory folder dir; documentation docs;
    environment env; dependency deps dep; reply answer response respond; message msg; delete remove;
    short brief concise terse; maximum max most limit cap capped; minimum min least; minute mins;
    hour hrs; before prior; ask confirm; postgres postgresql; kubernetes k8s; javascript js;
    typescript ts; email mail; customer client; meeting call; start begin open; allergic allergy;
    authentication auth; argument parameter arg param;
    application app; development dev; lint linter; edit modify change touch;
    manual hand; deploy deployment ship; own owner; second sec; character char; big large huge; live
    home based reside; store stored retain; end finish; book reserve; father dad; mother mum mom;
    child children kid; error mistake; whole entire full; idle inactivity; cc copy; beside
    alongside; regenerate regen; virtualenv venv; break wreck; day daily; send sent; eat ate; pay
    paid; mb megabyte meg; monday mon; tuesday tue; wednesday weds;
    thursday thu thurs; friday fri; january jan; february feb; september sept;
    gb gigabyte gig; kb kilobyte; ms millisecond; km kilometre kilometer; kg kilo
    kilogram; gram g; litre liter; mandatory required requires compulsory"""
)
# Things of which a rule picks one, so that naming another is a changed value.
RIVALS = _groups(
    """monday tuesday wednesday thursday friday saturday sunday weekend weekday; january february
    march april june july august september october november december; npm pnpm yarn bun; pip poetry
    uv pipenv conda pdm; tabs spaces; maven gradle bazel; postgres mysql sqlite mariadb mongodb
    oracle dynamodb; redis memcached valkey; jest vitest mocha; pytest unittest nose; black ruff
    flake8 pylint; prettier biome; cypress playwright selenium; webpack vite rollup esbuild; react
    vue svelte angular; aws gcp azure heroku hetzner; terraform pulumi cloudformation; docker
    podman; jenkins circleci travis buildkite; github gitlab bitbucket; jira linear asana trello;
    slack discord teams; kafka rabbitmq sqs nats; datadog grafana splunk; main master trunk;
    bash zsh fish powershell; windows macos mac linux ubuntu; vim neovim emacs vscode; json yaml
    toml xml csv parquet; pdf docx; squash rebase; single double; metric imperial; celsius
    fahrenheit; miles kilometres kilometers; euros dollars pounds yen eur usd gbp; english british
    american french german spanish italian portuguese dutch japanese; utc cet est pst ist; aisle
    window; morning afternoon evening; formal casual informal; daily nightly weekly monthly
    quarterly hourly yearly; dark light; uppercase lowercase camelcase snake_case kebab-case
    pascalcase; ascending descending; newest oldest; optional mandatory; north south east west;
    absolute relative; economy business; public private; sync async; synchronous
    asynchronous; third fourth fifth sixth seventh eighth ninth tenth"""
)
_SMALL_NUMBERS = """zero one two three four five six seven eight nine ten eleven twelve thirteen
    fourteen fifteen sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
NUMBERS = {
    # "One" is mostly a pronoun.
    **{word: str(n) for n, word in enumerate(_SMALL_NUMBERS.split()) if word != "one"},
    **{word: str(10 * n) for n, word in enumerate(_TENS.split(), 2)},
    "twice": "2",
    "fourty": "40",
    "dozen": "12",
}
UNITS = _stems(
    """ms millisecond second minute hour day week month year kb mb gb tb km kg percent gram ounce
    pound token character word line teaspoon tablespoon cup inch mile cm mm litre"""
)
NO_TOPIC = _stems(
    """before after first last file code line change small short big good work check help show start
    end answer ask over under more less many number service item entry memory fact"""
)
OPPOSITES = [
    (_stems(one), _stems(other))
    for one, other in (
        ("allow accept permit approve", "block reject deny forbid refuse"),
        ("more least minimum min over above exceed", "less fewer most maximum max under below"),
        ("increase raise", "decrease reduce lower"),
        ("love like enjoy adore value fine happy", "loathe detest useless annoying"),
        ("optional nullable", "require mandatory compulsory"),
        ("manual manually hand", "automatic automatically automated"),
        ("open", "close closed shut"),
        ("first earliest top", "last latest bottom"),
        ("early", "late"),
        ("short brief concise terse small", "long detailed verbose large"),
        ("keep retain preserve", "delete remove discard strip cancel"),
        ("public", "private"),
        ("fast quick", "slow"),
        ("safe", "dangerous risky"),
    )
]
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth"
ORDINALS = {word: str(number) for number, word in enumerate(_ORDINALS.split(), 1)}
