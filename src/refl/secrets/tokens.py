"""Tokens that are known by their vendor's format."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from importlib import import_module

from refl.secrets.clues import Clues, Searched, pattern
from refl.secrets.found import Secret
from refl.secrets.runs import long_runs
from refl.secrets.values import is_random

# detect-secrets keeps the vendors' token shapes. Its entropy and keyword detectors are left out:
# in conversations they mostly match hashes and ordinary prose.
# Beside each is its clue, which is in every match. The library is slow to load and to
# run, so it waits for text that has one.
_DETECTORS = {
    "aws": ("AWSKeyDetector", r"A(?:3T.|BIA|CCA|[KS]IA)\w{16}|(?i:aws).{0,50}['\"][\w/+]{40}['\"]"),
    "azure_storage_key": ("AzureStorageKeyDetector", r"AccountKey="),
    "discord": ("DiscordBotTokenDetector", r"\.[\w-]{6}\.[\w-]{27}"),
    "gitlab_token": ("GitLabTokenDetector", r"gl[a-z]{1,4}[ts]-[\w-]{20}|GR1348941"),
    "mailchimp": ("MailchimpDetector", r"-us\d"),
    "pypi_token": ("PypiTokenDetector", r"pypi-AgE"),
    "sendgrid": ("SendGridDetector", r"SG\.[\w-]{22}"),
    "slack": ("SlackDetector", r"(?i:xox.-|slack\.com/services)"),
    "square_oauth": ("SquareOAuthDetector", r"sq0csp-"),
    "stripe": ("StripeDetector", r"k_live_"),
    "telegram_token": ("TelegramBotTokenDetector", r":(?<=\d{8}:)[\w-]{35}"),
    "twilio": ("TwilioKeyDetector", r"AC[a-z0-9]{32}|SK[a-z0-9]{32}"),
}
# These shapes also occur inside hashes and base64, so they count only at the start of a word.
_LOOSE = {"discord", "mailchimp", "telegram_token", "twilio"}

# Shapes that detect-secrets lacks, matches only in part, or matches in quadratic time.
_OWN = {
    "api-key": r"sk-(?<![A-Za-z0-9]sk-)(?=[\w-]{0,200}\d)(?=[\w-]{0,60}\w{16})[\w-]{20,}",
    "github-token": r"github_pat_\w{22,}|gh[pousr]_(?:\w{36,}|[A-Za-z0-9]{20,})",
    "google-key": r"AIza[\w-]{35,}|ya29\.[\w.-]{19,}[\w-]",
    "slack": r"x(?:ox[a-z]|app)-[\w-]{10,}",
    "jwt": r"eyJ[A-Za-z0-9_-]{5,1000}+={0,2}(?:\.{1,2}[\w-]+=*){1,4}",
    "token": r"(?:hf|npm|gsk|whsec|sk_test|sk_live|rk_test|rk_live)_"
    r"(?=[a-z]{0,99}[A-Z\d])[A-Za-z0-9]{20,}",
}
_EVERY_CLUE = "|".join([*_OWN.values(), *(clue for _, clue in _DETECTORS.values())])
# These need not be in a long word.
_ANYWHERE = Clues(
    r"""aws(?=.{0,50}['"][\w/+]{40}['"]) accountkey= slack\.com xox xapp- eyj ya29 glpat-"""
)
_NAME_OR_ID = (
    r"(?:[A-Z]?[a-z]{2,12}+(?![a-z])|[A-Z]{2,12}(?=[_-]|\Z|[A-Z][a-z]{3})|[_-]"
    r"|(?:At|By|If|In|Is|No|Of|On|To)(?=[A-Z][a-z]{3})|(?<=-)\d{1,4}(?=-|\Z))++"
    r"|(?:\d{4}-\d\d-\d\d-)?[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|[\da-f]{40}"
)

# Most vendors' tokens are a fixed prefix and then something random.
_PREFIXES = r"""
    AGE-SECRET-KEY-1 AKCp ATATT ATBB ATCTT ABSK BSA CCIPAT_ CFPAT- EAA[A-Z] FLWSECK[_-] GOCSPX-
    NRA[AK]- NRII- PMAK- SWMTKN-1- aio_ apify_api_ bkua_ cmVmdGtu csk- dapi dckr_[po]at_
    do[opr]_v1_ duffel_(?:live|test)_ figd_ fm[12]_ fo1_ fw_ gl(?:c|sa)_ hcaik_ HRKU- jina_ key-
    lin_(?:api|oauth)_ lsv2_(?:pt|sk)_ napi_ nf[pcou]_ ntn_ nvapi- ops_ oy2 pat-(?:na|eu)1- pcsk_
    ph[xs]_ pnu_ pplx- pscale_(?:pw|tkn|oauth)_ pul- r8_ re_ rnd_ rpa_ rubygems_ sb_secret_ sbp_
    sdk- secret_ sgp_ shippo_(?:live|test)_ shp(?:at|ca|pa|ss)_ sk_ sntry[su]_ sq[apu]_ sq0atp-
    tfp_ tgp_v1_ tskey- tvly- vc[pkia]_ waka_ xai- xaat- xkeysib- xsmtpsib-
"""
_DOTTED = (
    r"(?:hv[sbr]|dp\.[psc][ta](?:\.\w{1,20})?|atlasv1|sl(?:\.u)?|dt0c01\.\w{24}|pat\w{14})\.|1//"
)
_DOTTED_PREFIX = rf"\b(?:{_DOTTED})\Z"
_PREFIXED = (
    rf"(?:(?<![\w/-])|(?<=\\[nrt]))(?:{'|'.join(_PREFIXES.split())}|{_DOTTED})"
    r"((?=[\w-]{0,40}[A-Za-z0-9]{16})[\w-]{24,}(?:[+/][\w+/-]{8,})?(?:=[\w=]*)?)"
)
_LONGEST_DOTTED_PREFIX = 40


def find(searched: Searched) -> Iterator[Secret]:
    text = searched.text
    # Most tokens are long words, and few long words are neither names nor ids.
    spans = [(a, b) for a, b in long_runs(searched.lower, "_-", 20) if not _is_plain(text[a:b])]
    if searched.has(_ANYWHERE):
        yield from _shaped(text, text)
    elif spans:
        words = " ".join([text[max(start - 12, 0) : end + 2] for start, end in spans])
        if pattern(_EVERY_CLUE).search(words):
            yield from _shaped(text, words)
    if spans:
        yield from _prefixed(text, spans)


def _is_plain(word: str) -> bool:
    return len(word) <= 200 and _is_name_or_id(word)


@lru_cache(1024)  # code repeats its names
def _is_name_or_id(word: str) -> bool:
    return bool(pattern(_NAME_OR_ID).fullmatch(word))


def _shaped(text: str, excerpt: str) -> Iterator[Secret]:
    shapes = [(kind, pattern(shape)) for kind, shape in _OWN.items()]
    for module, (_, clue) in _DETECTORS.items():
        if pattern(clue).search(excerpt):
            shapes += [(module.replace("_", "-"), shape) for shape in _vendor(module)]
    for kind, shape in shapes:
        for match in shape.finditer(text):
            yield Secret(*match.span(), kind)


def _prefixed(text: str, long_words: list[tuple[int, int]]) -> Iterator[Secret]:
    done = 0
    for start, end in long_words:
        if start < done or end - start < 24:
            continue
        start += text[start - 1 : start] == "\\"  # the word begins with the end of an escape
        match = pattern(_PREFIXED).match(text, start)
        if not match and text[start - 1 : start] in (".", "/"):
            earliest = max(start - _LONGEST_DOTTED_PREFIX, done)
            prefix = pattern(_DOTTED_PREFIX).search(text, earliest, start)
            match = prefix and pattern(_PREFIXED).match(text, prefix.start())
        if match and is_random(match[1]):
            done = match.end()
            yield Secret(*match.span(), "token")


@cache
def _vendor(module: str) -> list[re.Pattern[str]]:
    detector = getattr(import_module(f"detect_secrets.plugins.{module}"), _DETECTORS[module][0])
    start = r"(?<![\w+/])" if module in _LOOSE else ""
    return [
        re.compile(rf"{start}(?:{each.pattern})[\w-]*", each.flags) for each in detector.denylist
    ]
