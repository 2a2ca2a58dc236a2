"""Finding and redacting secrets."""

import re
from functools import cache
from importlib import import_module
from typing import NamedTuple

from refl.text import encodable

# detect-secrets keeps the vendors' token shapes. Its entropy and keyword detectors are left out:
# in conversations they mostly match hashes and ordinary prose.
_DETECTORS = {
    "aws": "AWSKeyDetector",
    "azure_storage_key": "AzureStorageKeyDetector",
    "discord": "DiscordBotTokenDetector",
    "github_token": "GitHubTokenDetector",
    "gitlab_token": "GitLabTokenDetector",
    "jwt": "JwtTokenDetector",
    "mailchimp": "MailchimpDetector",
    "pypi_token": "PypiTokenDetector",
    "sendgrid": "SendGridDetector",
    "slack": "SlackDetector",
    "square_oauth": "SquareOAuthDetector",
    "stripe": "StripeDetector",
    "telegram_token": "TelegramBotTokenDetector",
    "twilio": "TwilioKeyDetector",
}
# These shapes also occur inside hashes and base64, so they count only at the start of a word.
_LOOSE = {"discord", "mailchimp", "telegram_token", "twilio"}

# Shapes that detect-secrets lacks, or of which it matches only the opening.
_TOKENS = {
    "private-key": r"-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----"
    r"(?:[\s\S]{16,20000}?-----END [A-Z0-9 ]*-----|(?:(?:\s|\\n)+[\w+/=]{16,})+)",
    "api-key": r"sk-(?<![A-Za-z0-9]sk-)(?=[\w-]{0,200}\d)[\w-]{20,}",
    "github-token": r"github_pat_\w{22,}|gh[pousr]_[A-Za-z0-9]{20,}",
    "google-key": r"AIza[\w-]{35,}|ya29\.[\w-]{20,}",
    "slack": r"x(?:ox[a-z]|app)-[\w-]{10,}",
    "token": r"(?:hf|npm|gsk|whsec|[sr]k_test|[sr]k_live)_(?=[a-z]*[A-Z\d])[A-Za-z0-9]{20,}",
    "url-password": r"://[^\s:/@]{0,200}:(?P<secret>[^\s/\"'`]{3,200})@(?=[\w\[])",
}
_SECRET_NAME = r"(?:pass(?:word|wd|phrase)|pwd|secret|token|(?:api|access|secret|private)[ _-]?key)"
# Secrets known only by what stands before them. Too eager for code, right for conversation.
_LABELLED = (
    rf"(?i){_SECRET_NAME}[\"']?\s{{0,3}}[:=]\s{{0,3}}(?P<quote>[\"'])(?P<secret>[^\"'\n]{{6,200}})(?P=quote)",
    rf"(?i){_SECRET_NAME}=(?P<secret>[^\s\"'`&;,()\[]{{6,}})(?![\w(\[])",
    rf"(?i){_SECRET_NAME}(?:(?: for [\w .-]{{1,30}}?)? (?:is now|is|was)|\s?[:=]|) [\"'`]?"
    r"(?P<secret>(?=\S{0,200}\d)(?=\S{0,200}[a-z])[^\s\"'`,;()\[]{5,}[^\s\"'`,;.()\[])",
    r"(?i)(?:bearer|authorization: (?:basic|token)) (?P<secret>(?=\S{0,200}[\d=])[\w.~+/=-]{12,})",
)
_PLACEHOLDER = re.compile(
    r"(?i)^(?:[$<{%*\[].*|pass(?:word|wd)?|pwd|secret|token|true|false|none|null)$"
    r"|your[_ -]|\.\.\.|redacted|process\.env|os\.environ"
)


class Redacted(NamedTuple):
    text: str
    kinds: list[str]


def redact(text: str, *, code: bool = False) -> Redacted:
    """Replace secrets with `[REDACTED:kind]`. In code, only those known by their own shape."""
    kinds = []
    for kind, pattern in _shapes() if code else _shapes() + _labelled():

        def hide(match: re.Match[str], kind: str = kind) -> str:
            group = "secret" if "secret" in match.re.groupindex else 0
            if _PLACEHOLDER.search(match[group]) or (code and "xxxx" in match[group].lower()):
                return match[0]
            kinds.append(kind)
            start, end = (position - match.start() for position in match.span(group))
            return f"{match[0][:start]}[REDACTED:{kind}]{match[0][end:]}"

        text = pattern.sub(hide, text)
    return Redacted(text, kinds)


def clean(text: str) -> str:
    """Outside text made fit to store."""
    return redact(encodable(text)).text


@cache
def _shapes() -> tuple[tuple[str, re.Pattern[str]], ...]:
    rules = [(kind, re.compile(pattern)) for kind, pattern in _TOKENS.items()]
    for module, name in _DETECTORS.items():
        detector = getattr(import_module(f"detect_secrets.plugins.{module}"), name)
        start = r"(?<![\w+/])" if module in _LOOSE else ""
        for pattern in detector.denylist:
            whole = re.compile(rf"{start}(?:{pattern.pattern})[\w-]*", pattern.flags)
            rules.append((module.replace("_", "-"), whole))
    return tuple(rules)


@cache
def _labelled() -> tuple[tuple[str, re.Pattern[str]], ...]:
    return tuple(("secret", re.compile(pattern)) for pattern in _LABELLED)
