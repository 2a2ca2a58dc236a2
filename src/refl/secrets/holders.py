"""Files, commands and dialogues that are there to hold secrets, whatever those are called."""

from collections.abc import Iterator

from refl.secrets import loose
from refl.secrets.clues import Clues, Searched, pattern
from refl.secrets.found import Secret
from refl.secrets.links import MARGIN
from refl.secrets.values import is_generated, is_made_up, is_random, is_stand_in

_LINE = r"((?:[^\n\\]|\\\n?){1,400})"
# For each clue, the stretch after it in which whatever looks like a password or a key is one.
_STRETCHES = {
    # secret managers
    r"secret(?:s|)[~:](?:set|put|create|add) secretsmanager~ kv~put put-parameter keyring~set"
    r" set-secret vault~write item~create config:set --secret~": _LINE,
    # logging in, in a sentence or in a protocol
    r"log~in~ log~into~ logged~in~(?:as|with) login~(?:as|with|using) sign~in~": r"([^\n]{1,120})",
    r"assword[^\n]{0,20}\n\s{0,20}send": r"[^\n]*\n([^\n]{1,120})",
    r"wifi wi-fi unlock~(?:code|key|with)": _LINE,
    # settings and commands that take an account
    r"rocommunity rwcommunity basic_auth _login= mc~alias": _LINE,
    # an account and its password, with no word for either
    r"admin[\"']?~?[/:] login:~": r"([^\n]{1,60}(?:\n\S{7,40}(?!.))?)",
    # a group of settings under one name
    r"secrets[\"']?: tokens[\"']?: credentials[\"']?: passwords[\"']?: keys[\"']?:": (
        rf"\S{{1,14}}(?: [{{\[])?\r?\n((?:{MARGIN} +[^\n]{{1,200}}\n?){{1,6}})"
    ),
    # credential files, shown whole
    r"pgpass htpasswd\n vault_pass": r"[^\n]{0,40}\n((?:\S{1,200}(?:\n|\Z)){1,20})",
    # Kubernetes
    r"kind:~secret\s": (
        rf"(?:[^\n]{{0,200}}\n){{1,20}}?{MARGIN} *(?:stringD|d)ata:\r?\n"
        rf"((?:{MARGIN} +[^\n]{{1,400}}\n?){{1,40}})"
    ),
}
_USER = r"[\w.@+-]{1,60}"
# For each clue, the secret that follows it.
_VALUES = {
    # FTP, POP, IMAP, SMTP and Redis
    r"pass~(?=\S+\r?(?:\n|$))": r"PASS (?![\w./-]*[/.]\w)([^\s(]{5,80})",
    r"auth~ login~": rf"(?:AUTH|LOGIN) (?:{_USER} )?\"?([^\s\"]{{6,200}})\"?\r?(?:\n|\Z)",
}
# A hash in a password file can be cracked, and the fields of .pgpass may be wildcards.
_FIELDS = (
    r":(?<=\w:)(\$(?:2[abxy]|[156y]|apr1|argon2\w{1,2})\$[\w./$=,+]{20,200}|\{S?SHA\}[\w+/=]{20,})"
    r"|:\*:(?:[\w*-]{1,60}:)?[A-Za-z_][\w.-]{0,60}:([^\s:\"'`*]{6,100})(?!\S)"
)
# user@example.com:V, and host:port:user:V
_ACCOUNT = (
    r"(?:@[a-z\d.-]{1,60}\.[a-z]{2,10}|:\d{2,5}[ :][A-Za-z][\w.-]{0,60}):([^\s:/\"'`]{7,64})(?!\S)"
)
_WEB_KEY = r"\"(?:k|d|p|q|dp|dq|qi)\\?\": ?\\?\"([\w-]{20,})"
_WALLET = r"(?i)(?:accounts|wallet|signer|private|deployer)[^\n]{0,40}?(?:\n[\s\"']{0,20})?\Z"
_VARIABLE = r"\b[A-Z][A-Z\d_]{2,40}=[\"']?\Z| -k \Z"
_NO_SECRET = r"ID|SHA|HASH|SUM|DIGEST|PUB|ADDR|NONCE|COMMIT|SITE|NAME|DATA|CONTRACT|MINT"
_RAW_KEY = r"0x[\da-fA-F]{64}(?!\w)"

_STRETCH_CLUES = {Clues(clues): stretch for clues, stretch in _STRETCHES.items()}
_VALUE_CLUES = {Clues(clues): value for clues, value in _VALUES.items()}
_FIELD_CLUES = Clues(r":\$\w{1,8}\$ :\*: :\{s?sha\}")
_ACCOUNT_CLUES = Clues(
    r":(?:\d{2,5}[~:][\w.@-]{1,60}:|(?<=\.[a-z]{3}:)|(?<=\.[a-z]{2}:))(?!\d+\W)[\w!@#$%^&*.-]{7,64}+(?!\S)"
)
_WEB_KEY_CLUES = Clues(r"kty\\?\"")
_RAW_KEY_CLUES = Clues(r"0x[\da-f]{64}")
_VARIABLE_CLUES = Clues(r"=\\?[\"']?[a-z\d]{24} -k~[a-z\d]{24}")


def find(searched: Searched) -> Iterator[Secret]:
    text = searched.text
    for clues in filter(searched.has, _STRETCH_CLUES):
        yield from _in_stretches(text, searched.places(clues), _STRETCH_CLUES[clues])
    for clues, value in _VALUE_CLUES.items():
        for at in searched.places(clues):
            match = pattern(value).match(text, at)
            if match and is_made_up(match[1]) and not is_stand_in(match[1]):
                yield Secret(*match.span(1))
    if searched.has(_WEB_KEY_CLUES):
        yield from (Secret(*each.span(1)) for each in pattern(_WEB_KEY).finditer(text))
    for at in searched.places(_RAW_KEY_CLUES):
        key = pattern(_RAW_KEY).match(text, at)
        if key and pattern(_WALLET).search(text, max(at - 70, 0), at):
            yield Secret(*key.span())
    for at in searched.places(_VARIABLE_CLUES):
        yield from _in_a_variable(text, at)


def in_fields(searched: Searched) -> Iterator[Secret]:
    """Lines of fields parted by colons, which have no word to be found by."""
    text = searched.text
    if searched.has(_FIELD_CLUES):
        for match in pattern(_FIELDS).finditer(text):
            yield Secret(*match.span(match.lastindex or 0))
    for match in pattern(_ACCOUNT).finditer(text) if searched.has(_ACCOUNT_CLUES) else ():
        if loose.is_password(match[1]) and not is_stand_in(match[1]):
            yield Secret(*match.span(1))


def _in_stretches(text: str, places: list[int], stretch: str) -> Iterator[Secret]:
    done = 0
    for at in places:
        if at >= done and (match := pattern(stretch).match(text, at)):
            done = match.end()
            yield from loose.passwords(text, *match.span(1))


def _in_a_variable(text: str, at: int) -> Iterator[Secret]:
    """The environment is where keys are kept, often under the vendor's name alone."""
    value = pattern(r"(?:=[\"']?|-k )([A-Za-z\d]{24,100})(?![^\s\"';])").match(text, at)
    name = value and pattern(_VARIABLE).search(text, max(at - 42, 0), value.start(1))
    if value and name and not pattern(_NO_SECRET).search(name[0]) and _is_a_key(name[0], value[1]):
        yield Secret(*value.span(1))


def _is_a_key(variable: str, value: str) -> bool:
    return is_generated(value) or ("API" in variable and is_random(value))
