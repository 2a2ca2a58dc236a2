"""Which names mean a secret, and how surely."""

import string
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from refl.secrets.clues import Clues, Searched, pattern


class Meaning(IntEnum):
    NOTHING = 0
    MAYBE = 1  # `key`, `salt`: a secret only if its value is random
    TOKEN = 2  # `api_key`, `secret`: unless its value is a name
    PASSWORD = 3  # whatever its value is
    PIN = 4  # if its value is a number


class Name(NamedTuple):
    text: str
    meaning: Meaning
    before: str  # on its line
    end: int

    @property
    def is_directive(self) -> bool:
        """An option or a keyword, which takes its value after a space."""
        return self.text.startswith(_DIRECTIVES) or self.before.endswith(_DEFINERS)

    @property
    def takes_a_password(self) -> bool:
        """`pass` is mostly the verb, and `pwd` the command."""
        if self.meaning == Meaning.PASSWORD:
            is_noun = self.before.lower().endswith(("temp ", "the ", "my ", "admin ", "wifi "))
            return is_noun or self.text.lower() not in ("pass", "pwd")
        return self.text.lower() in ("creds", "credentials")

    @property
    def is_everyday_word(self) -> bool:
        """Parsers have tokens, and clusters have secrets that are known by their names."""
        return self.text.strip("-") in ("token", "Token", "secret", "Secret", "credentials")


_DIRECTIVES = ("--", "requirepass", "masterauth", "bindpw", "rootpw", "auth_pass", "-storepass")
_DEFINERS = ("ENV ", "#define ", "setenv ", "SetEnv ", "setx ", "enable ")
_CHARACTERS = string.ascii_letters + string.digits + "_.-"
_REST = r"[A-Za-z0-9_ñ]{1,60}+(?:[.-][A-Za-z0-9_]{1,30}+){0,6}+"
_CLUES = Clues(r"""
    pass(?!e[ds]|ing|(?<=---~pass)|(?<=\spass)\.?(?:\n|\\n))
    pw pswd psk phrase\b mnemonic senha contrase wachtwoord kennwort
    jelsz adgangskode parola clave chave
    pin(?![a-z]) pincode cvv cvc otp(?![a-z]) code:~ code~is~
    token(?!s(?!["']?\s?[:=]\s?[\["'])|iz|_?usage|_?count) pat\b jwt secret cred login
    auth(?![a-z]) authorization cookie(?:s?\s?=) sid= session= sessionid= sig= signature=
    key license\b(?=[\\"']*\s?[:=]) salt pepper hmac fernet signing encrypt
""")
_IN_OTHER_SCRIPTS = (
    *("пароль", "Пароль", "密码", "密碼", "口令", "密钥", "パスワード", "비밀번호", "비번"),
    *("κωδικός", "סיסמה", "كلمة المرور", "पासवर्ड", "รหัสผ่าน", "токен", "Токен", "令牌"),
    *("hasło", "Hasło", "ösenord", "şifre", "Şifre", "ật khẩu", "chlüssel"),
)
_ANY_NAME = "|".join([*_IN_OTHER_SCRIPTS, _REST])
# In UTF-8, the bytes that open no letter outside ASCII. Arrows, lines and emoji are everywhere.
_OPEN_NO_LETTER = bytes([*range(0xC3), 0xE2, *range(0xEE, 0x100)])
# A name is taken apart into words in lower case, and its last words decide.
_ENDINGS = {
    Meaning.PIN: r"\b(?:pin(?: ?code| number)?|cv[vc]|otp|(?:otp|security|verification|m?fa) code)",
    Meaning.PASSWORD: (
        r"pass ?(?:word|wd|phrase|code|wort|ord)|pswd|\b(?:pass|pwd?|psk|passe|senha)"
        r"|(?:db|require|store|key|ssh|root|admin|user|smtp|mail)pass|(?:db|root|bind|admin)pwd?"
        r"|masterauth|kennwort|wachtwoord|contrase.a|mnemonic|(?:seed|recovery) phrase"
        r"|pre ?shared ?key|jelsz|adgangskode|parola|key material"
    ),
    Meaning.TOKEN: (
        r"secret|secret id|token|cred(?:ential)?s?|\w auth|\w cookie"
        r"|(?:api|access|secret|private|priv|auth|app|master|signing|encryption|license|account"
        r"|client|admin|service|role|subscription|shared|hmac|jwt|session|consumer|write|deploy"
        r"|wifi|wpa|network|isakmp|server)"
        r" ?keys?"
    ),
    Meaning.MAYBE: (
        r"keys?|\b[xo]?auth|authorization|salt|pepper|\b(?:pat|sig|sid)|signature|license|login"
        r"|sess(?:ion)?(?:id)?|(?:recovery|backup|access|invite) code|secrets|tokens|passwords"
        r"|cookies|clave|chave|jwt|jwt sign|hmac|fernet|signing|encrypt|encryption iv"
    ),
}
# These leave a name's meaning as it is: SECRET_KEY_BASE, DB_PASSWORD_PROD.
_VARIANT = (
    r"(?: (?:\d+|v|base|value|val|data|string|str|text|plain|plaintext|raw|hex|b|prod|production"
    r"|staging|stage|dev|test|live|old|new|primary|secondary|confirm|confirmation|default))+$"
)
# These make it a name for something about a secret.
_ABOUT = (
    r" (?:ids?|names?|files?|path|dir|url|uri|endpoint|count|length|len|size|type|hash|digest|sha"
    r"|ref|arn|prefix|pattern|regex|field|header|label|version|fingerprint|address|at|index|env)\b"
)
_OTHER_SORT = (
    r"\b(?:pub|public|publishable|site|host|cache|idempotency|partition|sort|foreign|row|object"
    r"|dedup|gpg|page|next|continuation|cursor|sync|design|hashed|has|is|max|min|commit|tree|file)"
    r" ?(?:key|token)|\b(?:hashed|has|is|first|second|low|high|band|render) pass"
    r"|(?:mon|hot|tur|don)keys?$"
)


def places(searched: Searched) -> list[int]:
    """Where a name that means a secret may be."""
    found = searched.places(_CLUES)
    if may_be_in_other_script(searched):
        others = pattern("|".join(_IN_OTHER_SCRIPTS)).finditer(searched.text)
        return sorted([*found, *(each.start() for each in others)])
    return found


def may_be_in_other_script(searched: Searched) -> bool:
    text = searched.text
    return not text.isascii() and bool(
        text.encode(errors="ignore").translate(None, _OPEN_NO_LETTER)
    )


def name_at(text: str, at: int) -> Name:
    """The whole name that the clue at `at` is part of."""
    rest = pattern(_ANY_NAME).match(text, at)
    end = rest.end() if rest else at
    line = text[max(at - 100, 0) : at].rpartition("\n")[2].rpartition("\\n")[2]
    before = line.rstrip(_CHARACTERS)
    name = phrase = line[len(before) :] + text[at:end]
    if name.lower() in ("key", "token", "code", "phrase") and before.endswith(" "):
        phrase = f"{before[:-1].rpartition(' ')[2]} {name}"  # API key, recovery code
    is_other = before.endswith("[REDACTED:") or (name == "PASS" and text[end : end + 1] != "=")
    return Name(name, Meaning.NOTHING if is_other else meaning(phrase), before, end)


@lru_cache(4096)
def meaning(name: str) -> Meaning:
    """`name` is in any style: `dbPassword`, `DB_PASSWORD`, `db.password`, `API key`."""
    if any(each in name for each in _IN_OTHER_SCRIPTS):
        return Meaning.PASSWORD
    words = " ".join(pattern(r"[A-Z]+(?![a-z])|[A-Z]?[a-zñ]+|\d+").findall(name)).lower()
    words = pattern(_VARIANT).sub("", words)
    if pattern(_OTHER_SORT).search(words):
        return Meaning.NOTHING
    for meant, ending in _ENDINGS.items():
        if pattern(f"(?:{ending})$").search(words):
            return meant
    inner = pattern(r"(?:password|secret|token|key)\b").search(words)
    is_about = inner and pattern(_ABOUT).search(words, inner.end())
    return Meaning.MAYBE if inner and not is_about else Meaning.NOTHING
