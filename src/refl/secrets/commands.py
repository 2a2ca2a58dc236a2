"""Credentials that a command or a call takes by position, or after a one-letter option."""

from collections.abc import Iterator

from refl.secrets import loose
from refl.secrets.clues import Clues, Searched, pattern
from refl.secrets.found import Secret
from refl.secrets.literals import value_at
from refl.secrets.values import is_invented, is_random, is_stand_in

_ARGUMENTS = r"\b(?:[^\n|;&]|(?<=\\)\n){0,300}?[ \t]"  # up to an option of the same command
_WORD = r"(?:\"[^\"\n]{0,100}\"|'[^'\n]{0,100}'|[^\s\"']{1,100})"
_ARGUMENT = r"\s{0,20}(?:\"[^\"\n]{0,200}\"|'[^'\n]{0,200}'|[\w.$]{1,40}),"
_SQL_PASSWORD = (
    r"(?=(?<=BY )[\"']|[\"'](?:[^\"'\n]{0,99}[\"'];|\w{0,99}[\d!@#$%])|[A-Za-z_#$.-]{1,40}\d)"
)

# For each program, what stands between its name and the password.
_PROGRAMS = {
    "mysql mysqldump mysqladmin mysqlsh mariadb mariadb-dump": rf"{_ARGUMENTS}-p(?=\S)",
    "7z 7za unrar": rf"{_ARGUMENTS}-p(?=\S)",
    "sshpass": r" -p ?",
    "mongo mongosh mongodump mongorestore mongoexport mongoimport": rf"{_ARGUMENTS}-p[ =]",
    "login twine useradd keychain cqlsh cypher-shell": rf"{_ARGUMENTS}-p[ =]",
    "sqlcmd bcp ipmitool zip unzip mosquitto_pub mosquitto_sub": rf"{_ARGUMENTS}-P ?",
    "redis-cli valkey-cli": rf"{_ARGUMENTS}(?:-a|(?i:auth)) ",
    "ldapsearch ldapadd ldapmodify ldapwhoami ldapdelete generic-password": rf"{_ARGUMENTS}-w ?",
    "net~user": rf" {_WORD} (?![/*])",
    "signtool xfreerdp schtasks": rf"{_ARGUMENTS}/[pP][ :]",
    "setuser": rf"{_ARGUMENTS}>",
    "nuget": rf"{_ARGUMENTS}-k ",
    "net~use": rf"{_ARGUMENTS}/(?i:user):{_WORD} (?!/)",
    "snmp-server": r" community ",
    "ssh-keygen": rf"{_ARGUMENTS}-[NP] ",
    "openssl": rf"{_ARGUMENTS}(?:-[kK] |-pass(?:in|out|word)? pass:)",
    "snmpwalk snmpget": rf"{_ARGUMENTS}-[cAX] ",
    "htpasswd": rf" -\w{{0,5}}b\w{{0,5}}(?: -\w+){{0,3}}(?: {_WORD}){{1,2}} ",
    "rabbitmqctl": rf" (?:add_user|change_password) {_WORD} ",
    "wpa_passphrase": rf" {_WORD} ",
    "smbclient rpcclient": rf"{_ARGUMENTS}-U ?[^\s%]{{1,60}}%",
    "lftp": rf"{_ARGUMENTS}-u [^\s,]{{1,60}},",
    "vault": r" (?:login|operator unseal) (?=\S{16})(?!-)",
    "convertto-securestring": r" (?:-String |-AsPlainText ){0,2}(?=[\"'])",
    "identified~by": rf" {_SQL_PASSWORD}",
    "identified~with": rf" \w{{1,40}} (?i:by) {_SQL_PASSWORD}",
}
_BETWEEN = {
    name.replace("~", " "): between for each, between in _PROGRAMS.items() for name in each.split()
}
_PROGRAM_CLUES = Clues(" ".join(name.replace(" ", "~") + "~" for name in _BETWEEN))
# curl -u user:V, and curl -u V: for a key in the user's place.
_USER = (
    r"-(?<![\w-]-)(?:[a-zA-Z]{0,4}u|a|-user|-auth|-proxy-user)[ =]?"
    r"[\"']?([^\s:\"']{0,200}):([^\s\"']{0,200})"
)
_CLIENT = r"\b(?:curl|https?|xh|wget|etcdctl)\s"
_CLIENT_CLUES = Clues(r"curl~ http~ https~ xh~ wget~ etcdctl~")
# echo V | docker login --password-stdin
_PIPED = (
    rf"(?:echo|printf)(?: -[ne]| [\"']%s(?:\\n)?[\"'])? (?={_WORD} ?\| ?[^\n|]{{0,100}}?"
    r"(?:-stdin|sudo -k?S|passwd|--with-token"
    r"|secrets? (?:set|create|put|versions)|--passphrase-fd|kinit))"
)
_PIPED_CLUES = Clues(r"echo~[^\n|]{1,200}\| printf~[^\n|]{1,200}\|")
# auth=("user", "V"), smtp.login("user", "V")
_CALL = (
    r"(?i:auth ?= ?|auth(?:enticate|entication)?|login|credentials?|getconnection"
    r"|mysqli(?:_connect)?|pdo|sequelize|wifi\.begin)"
    rf"[(\[](?:{_ARGUMENT}){{1,2}}\s{{0,20}}(?=[\"'])"
)
# program -u user -p V, whatever the program
_OPTIONS = rf"-u {_WORD}(?: -\w [^\s-]\S{{0,60}}){{0,2}}? -p "
# log in with admin / V
_PAIR = (
    r"(?i:log ?in|cred(?:ential)?s)(?: [\w.-]{1,20}){0,4}?(?::| with| as| are| is) "
    r"[\w.@+-]{2,60}(?: / |[/:])"
)
_PAIR_CLUES = Clues(r"""
    auth[a-z]{0,10}\s?=?\s?[(\[] login log~in cred getconnection mysqli pdo sequelize
    wifi\.begin -u~
""")


def find(searched: Searched) -> Iterator[Secret]:
    text = searched.text
    for at in _without_repeats(text, searched.places(_PROGRAM_CLUES)):
        yield from _after_program(text, at)
    if searched.has(_CLIENT_CLUES):
        yield from _after_user(text)
    for at in searched.places(_PIPED_CLUES):
        if match := pattern(_PIPED).match(text, at):
            yield from _value(text, match.end())
    for at in searched.places(_PAIR_CLUES):
        if match := pattern(f"{_CALL}|{_PAIR}|{_OPTIONS}").match(text, at):
            yield from _value(text, match.end(), must_look_like_one=True)


def _without_repeats(text: str, places: list[int]) -> Iterator[int]:
    """A program's name that is its own argument would have the same line read again and again."""
    for at in places:
        name = text[at : at + 24].partition(" ")[0]
        earlier = text.rfind(f" {name} ", max(at - 30, 0), at)
        if earlier < 0 or pattern(r"[\n|;&\\]").search(text, earlier, at):
            yield at


def _after_program(text: str, at: int) -> Iterator[Secret]:
    if text[at - 1 : at].isalnum() and text[at - 2 : at] != "\\n":
        return
    name = pattern(r"(?i:identified |net )?[\w-]{1,24}").match(text, at)
    between = name and _BETWEEN.get(name[0].lower())
    if name and between and (match := pattern(between).match(text, name.end())):
        yield from _value(text, match.end())


def _after_user(text: str) -> Iterator[Secret]:
    for match in pattern(_USER).finditer(text):
        if not pattern(_CLIENT).search(text, max(match.start() - 500, 0), match.start()):
            continue
        if is_random(match[1]) and not is_stand_in(match[1]) and len(match[2]) <= 13:
            yield Secret(*match.span(1))
        if len(match[2]) >= 4 and not match[2].startswith("//") and not is_stand_in(match[2]):
            yield Secret(*match.span(2))


def _value(text: str, at: int, must_look_like_one: bool = False) -> Iterator[Secret]:
    value = value_at(text, at)
    if not value or len(value.text) < 4 or is_stand_in(value.text):
        return
    if not value.is_quoted and pattern(r"-|\d+:\d+$").match(value.text):  # an option, or ports
        return
    if not must_look_like_one or is_invented(value.text) or loose.is_password(value.text):
        yield Secret(value.start, value.end)
