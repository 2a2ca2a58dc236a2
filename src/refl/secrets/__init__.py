"""Finding and redacting secrets."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from importlib import import_module
from typing import NamedTuple

from refl.secrets.clues import Searched, sub_at
from refl.secrets.runs import long_runs
from refl.text import encodable

# detect-secrets keeps the vendors' token shapes. Its entropy and keyword detectors are left out:
# in conversations they mostly match hashes and ordinary prose.
# Beside each are its clues, one of which is in every match. The library is slow to load and to
# run, so it waits for text that has a clue.
_DETECTORS = {
    "aws": ("AWSKeyDetector", r"A(?:3T.|BIA|CCA|[KS]IA)\w{16} aws.{0,50}['\"][\w/+]{40}['\"]"),
    "azure_storage_key": ("AzureStorageKeyDetector", r"AccountKey="),
    "discord": ("DiscordBotTokenDetector", r"\.[\w?-]{6}\.[\w?-]{27}"),
    "github_token": ("GitHubTokenDetector", r"gh[pousr]_\w{36}"),
    "gitlab_token": ("GitLabTokenDetector", r"gl[a-z]{1,4}[ts]-[\w-]{20} GR1348941"),
    "jwt": ("JwtTokenDetector", r"eyJ"),
    "mailchimp": ("MailchimpDetector", r"-us\d"),
    "pypi_token": ("PypiTokenDetector", r"pypi-AgE"),
    "sendgrid": ("SendGridDetector", r"SG\.[\w-]{22}"),
    "slack": ("SlackDetector", r"xox.- hooks\.slack"),
    "square_oauth": ("SquareOAuthDetector", r"sq0csp-"),
    "stripe": ("StripeDetector", r"k_live_"),
    "telegram_token": ("TelegramBotTokenDetector", r":(?<=[\d?]{8}:)[\w-]{35}"),
    "twilio": ("TwilioKeyDetector", r"AC[a-z0-9]{32} SK[a-z0-9]{32}"),
}
# These shapes also occur inside hashes and base64, so they count only at the start of a word.
_LOOSE = {"discord", "mailchimp", "telegram_token", "twilio"}

# Shapes that detect-secrets lacks, or of which it matches only the opening.
_TOKENS = {
    "private-key": r"-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----"
    r"(?:[\s\S]{16,20000}?-----END [A-Z0-9 ]*-----|(?:(?:\s|\\n)+[\w+/=]{16,})+)",
    "api-key": r"sk-(?<![A-Za-z0-9]sk-)(?=[\w-]{0,200}\d)(?=[\w-]{0,60}\w{16})[\w-]{20,}",
    "github-token": r"github_pat_\w{22,}|gh[pousr]_[A-Za-z0-9]{20,}",
    "google-key": r"AIza[\w-]{35,}|ya29\.[\w-]{20,}",
    "slack": r"x(?:ox[a-z]|app)-[\w-]{10,}",
    "token": r"(?:hf|npm|gsk|whsec|[sr]k_test|[sr]k_live)_(?=[a-z]*[A-Z\d])[A-Za-z0-9]{20,}",
    # A password equal to the user's name is a local default, and digits alone are a port.
    "url-password": r"://([^\s:/@]{0,200}):(?!\1@|\d+/)(?P<secret>[^\s\"'`]{3,200})@(?=[\w\[])",
    "secret": r"(?:PASS(?:WORD|WD)?|SECRET|TOKEN|KEY)(?:=|\s?[:=]\s?[\"'])"
    r"(?P<secret>(?=\S{0,99}\d)(?=\S{0,99}[a-z])[\w+/=-]{12,})(?![^\s\"';,])",
}
_TOKEN_CLUES = {
    "private-key": r"-----BEGIN",
    "api-key": r"sk-[\w?-]{20}",
    "github-token": r"g(?:ithub_pat_|h[pousr]_\w{20})",
    "google-key": r"AIza ya29\.",
    "slack": r"x(?:ox[a-z]|app)-",
    "url-password": r"://\S{4,401}@",
    "token": r"_(?:(?<=hf_)|(?<=npm_|gsk_|sec_|est_|ive_))[a-z0-9]{20}",
    "secret": r"PASS SECRET TOKEN KEY",
}
_EVERY_CLUE = " ".join([*_TOKEN_CLUES.values(), *(clues for _, clues in _DETECTORS.values())])
_PASSWORD = r"(?:pass(?:word|wd|phrase)|(?<=_)(?:pass|pwd)|\bpw)"
_KEY = r"(?:secret|token|(?:api|access|secret|private)[ _-]?key|(?<=_)key|session_?id)"
_IS = r"(?: for [\w .-]{1,30}?)?(?: is now| is| was)"
_ASSIGN = r"[\"'*]{0,2}\s?[:=]\*{0,2}\s{0,3}"
_VALUE = r"[^\s\"'`,;()\[]{5,}[^\s\"'`,;.()\[]"
# Not words, names or numbers: a long unbroken run that mixes letters and digits.
_RANDOM = r"(?=\S{0,40}?(?=[a-z0-9]{0,99}\d)(?=[a-z0-9]{0,99}[a-z])[a-z0-9]{10})"
_NO_DESCRIPTION = r"(?!\S*(?:ed|ing)\b|sha\d|md5|bcrypt|argon)"
# Secrets known only by what stands before them. Too eager for code, right for conversation.
_LABELLED = (
    rf"(?:{_PASSWORD}|{_KEY}(?<![^i]_key)(?<!token)){_ASSIGN}([\"'])(?P<secret>[^\"'\n]{{6,200}})\1",
    rf"{_PASSWORD}(?:{_IS})?{_ASSIGN}{_NO_DESCRIPTION}(?P<secret>{_VALUE})(?![\w(\[])",
    rf"{_PASSWORD}(?:{_IS})? [\"'`]?{_NO_DESCRIPTION}(?P<secret>(?=\S{{0,99}}\d|\w{{16}}){_VALUE})",
    rf"{_KEY}(?:{_IS})?(?:{_ASSIGN}| )[\"'`]?(?P<secret>{_RANDOM}{_VALUE})(?![\w(\[])",
    rf"(?:bearer|authorization: (?:basic|token)) (?P<secret>{_RANDOM}[\w.~+/=-]{{12,}})",
    r"(?:\bmysql\w* [^\n]{0,80}?(?<= )(?-i:-p)|\bcurl [^\n]{0,200}?-u(?:ser)? [\"']?[^\s:]+:)"
    r"(?P<secret>[^\s\"']{4,})",
)
# Clues: every match of those begins with one of these.
_LABELS = (
    r"p(?:ass|w|rivate.?key) se(?:cret|ssion_?id(?![\w,.()])) a(?:pi.?key|ccess.?key|uthorization) "
    r"token(?![\w,.()]) key bearer mysql curl"
)
_MAY_HAVE_A_SHAPE = re.compile(r"[\w+/=-]{12}|://")
_LIKE_A_TOKEN = re.compile(r"eyJ|xox|xapp|gl[a-z]+-|github_pat|AIza|sk-|\D*\d")
_KEY_BLOCK = re.compile(
    r"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----[^-]{0,40}?"
    r"(?:[A-Za-z0-9+/]{16}|Proc-Type)"
)
_PLACEHOLDER = re.compile(
    r"^(?:\$[A-Z_{(].*|(?i:[<{%*\[].*|pass(?:word|wd)?|pwd|secret|token|true|false|none|null))$"
    r"|(?i:your[_ -]|\.\.\.|redacted|process\.env|os\.environ)"
)
ALLOWLIST = "pragma: allowlist secret"  # detect-secrets' own mark for a line that is harmless


_Rules = tuple[tuple[str, re.Pattern[str]], ...]  # each with its kind


class Redacted(NamedTuple):
    text: str
    kinds: list[str]


def redaction(text: str, *, code: bool = False) -> Redacted:
    """Replace secrets with `[REDACTED:kind]`. In code, only those known by their own shape."""
    kinds = []

    def hide(kind: str, match: re.Match[str]) -> str:
        group = "secret" if "secret" in match.re.groupindex else 0
        if _PLACEHOLDER.search(match[group]) or (code and _is_example(match)):
            return match[0]
        kinds.append(kind)
        start, end = (position - match.start() for position in match.span(group))
        return f"{match[0][:start]}[REDACTED:{kind}]{match[0][end:]}"

    searched = Searched(text)
    has_a_clue = _MAY_HAVE_A_SHAPE.search(text) and searched.has_any(_EVERY_CLUE)  # most have none
    for clues, load in _shapes() if has_a_clue else ():
        if searched.has_any(clues):
            for kind, pattern in load():
                text = pattern.sub(partial(hide, kind), text)
            if text != searched.text:
                searched = Searched(text)
    starts = [] if code else searched.places(_LABELS)
    for pattern in _labelled() if starts else ():
        if (changed := sub_at(starts, pattern, partial(hide, "secret"), text)) != text:
            text, starts = changed, Searched(changed).places(_LABELS)
    return Redacted(text, kinds)


def locate(text: str) -> Iterator[tuple[int, str, bool]]:
    """Each secret in a file: its line, its kind, and whether its shape leaves little doubt."""
    line, counted = 1, 0
    for block in _KEY_BLOCK.finditer(text):
        line += text.count("\n", counted, block.start())
        counted = block.start()
        if not _is_example(block):
            yield line, "private-key", True
    line, counted, done = 1, 0, 0
    starts = [at for at, end in long_runs(text, "_+/=-", 12) if _LIKE_A_TOKEN.match(text, at, end)]
    starts += [at for at, _ in long_runs(text, "", 20)]
    starts += [each.start() for each in re.finditer("@", text)]
    for at in sorted(starts):
        if at < done:
            continue
        start, end = text.rfind("\n", 0, at) + 1, text.find("\n", at)
        line += text.count("\n", counted, start)
        counted, done = start, len(text) if end < 0 else end
        # Some vendors' patterns are quadratic, so a long line is read in overlapping parts.
        for offset in range(start, done, 700):
            yield from ((line, *each) for each in _kinds(text[offset : min(offset + 1000, done)]))


def _kinds(text: str) -> Iterator[tuple[str, bool]]:
    searched = Searched(text)
    if not searched.has_any(_EVERY_CLUE):
        return
    rules = (rule for clues, load in _shapes() if searched.has_any(clues) for rule in load())
    for kind, pattern in rules:
        for match in pattern.finditer(text) if kind != "private-key" else ():
            value = match.groupdict().get("secret") or match[0]
            if not _PLACEHOLDER.search(value) and not _is_example(match):
                yield kind, kind not in ("secret", "url-password", "jwt") and "EXAMPLE" not in value


def _is_example(match: re.Match[str]) -> bool:
    rest_of_line = match.string[match.end() : match.end() + 500].partition("\n")[0]
    return "xxxx" in match[0].lower() or ALLOWLIST in rest_of_line


def redact(text: str) -> str:
    """Outside text made fit to store."""
    return redaction(encodable(text)).text


@cache
def _shapes() -> Sequence[tuple[str, Callable[[], _Rules]]]:
    """The rules in the order in which they apply: their clues, and what loads them."""
    own = [(_TOKEN_CLUES[kind], partial(_own, kind)) for kind in _TOKENS]
    return own + [(clues, partial(_vendor, name)) for name, (_, clues) in _DETECTORS.items()]


@cache
def _own(kind: str) -> _Rules:
    return ((kind, re.compile(_TOKENS[kind])),)


@cache
def _vendor(module: str) -> _Rules:
    detector = getattr(import_module(f"detect_secrets.plugins.{module}"), _DETECTORS[module][0])
    kind, start = module.replace("_", "-"), r"(?<![\w+/])" if module in _LOOSE else ""
    return tuple(
        (kind, re.compile(rf"{start}(?:{pattern.pattern})[\w-]*", pattern.flags))
        for pattern in detector.denylist
    )


@cache
def _labelled() -> tuple[re.Pattern[str], ...]:
    return tuple(re.compile(pattern, re.I) for pattern in _LABELLED)
