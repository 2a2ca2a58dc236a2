"""What a skill can do. None of it is wrong, but a reviewer should know."""

import re
from collections.abc import Iterator
from functools import partial

from refl.scan.checks.passages import Passage
from refl.scan.checks.patterns import Pattern, Patterns
from refl.scan.checks.source import Source
from refl.scan.finding import Finding
from refl.secrets import redaction
from refl.text import one_line, split_frontmatter

_network = partial(Pattern, "capability-network", "info", "uses the network")
_subprocess = partial(Pattern, "capability-subprocess", "info", "starts other programs")

CALLS = (
    _network("curl wget", r"<1>(?:[\"'],| (?:-|[\"']?(?:http|\$)|[\w-]+\.\w))"),
    _network(
        "requests httpx aiohttp urllib urllib3 socket smtplib ftplib paramiko axios websockets",
        r"<1>\.(?:get|post|put|patch|delete|head|request|\w*session|\w*client|socket|smtp\w*|ftp"
        r"|connect|create_connection|poolmanager)\b(?!\w)|^(?:import|from) <1>(?!\.parse)",
    ),
    _network(
        "urlopen urlretrieve fetch websocket xmlhttprequest httpconnection httpsconnection",
        r"<1>\(",
    ),
    _network("webrequest restmethod iwr irm", r"\binvoke-<1>|<1> [\"']?http"),
    _network("http https net | require get request", r"require\(.(?:node:)?<1>.\)|<1>\.<2>\("),
    _network("git ssh scp rsync", r"\bgit (?:clone|push) |\b(?:ssh|scp|rsync) [^`]{0,80}\w@\w"),
    Pattern(
        "capability-upload",
        "info",
        "uploads a local file",
        "curl wget requests httpx",
        r"<1>(?: .{0,300}?(?:(?:-f|--form|-d|--data\S{0,10}) [\"']?(?:\w+=)?@"
        r"|--upload-file |--post-file)"
        r"|\.(?:post|put)\(.{0,300}?\bfiles ?=)",
    ),
    _subprocess("subprocess pexpect", r"<1>\.\w+\(|^(?:import|from) <1>|create_subprocess_"),
    _subprocess("system popen execv execvp execl spawnl | os", r"\bos\.<1>\("),
    _subprocess(
        "child execsync spawnsync deno bun", r"child_process|sync\(|deno\.command|bun\.spawn"
    ),
    Pattern(
        "capability-dynamic-code",
        "info",
        "evaluates code or unpickles data",
        "eval exec pickle function",
        r"(?<![\w.])(?:eval|exec|new function)\(|\bpickle\.loads?\(|\beval [\"$]",
    ),
    Pattern(
        "capability-environment",
        "info",
        "reads environment variables",
        "environ getenv process dotenv printenv",
        r"\bos\.environ\b|\bgetenv\(|\bprocess\.env\b|\bload_dotenv\(|\bprintenv\b",
    ),
    Pattern(
        "capability-file-deletion",
        "info",
        "deletes files",
        "rm rmtree unlink remove rmsync unlinksync",
        r"(?<![\w-])rm -[a-z]*[rf]|\b(?:rmtree|unlink|os\.remove|rmsync|unlinksync)\(|remove-item ",
    ),
    Pattern("capability-root", "info", "runs commands as root", "sudo doas", r"<1> [\w/-]"),
)


def in_statement(source: Source, passage: Passage, calls: Patterns) -> Iterator[Finding]:
    for pattern, match in calls.matches(passage):
        message = pattern.message
        # With the host in the message, a change that adds a host adds a capability.
        if pattern.rule in ("capability-network", "capability-upload") and (
            host := re.search(
                r"://(?:[^\s/]{0,200}@)?([\w.-]{1,99}\w)", passage.text[match.start() :]
            )
        ):
            message += f": {host[1]}"
        yield source.finding(pattern.rule, "info", passage.line_at(match.start()), message)


def declared(source: Source) -> Iterator[Finding]:
    """What a file asks of the agent's host, and being a shell script."""
    name = source.path.rpartition("/")[2].lower()
    if name.endswith((".sh", ".bash", ".zsh", ".ps1", ".bat", ".cmd")) or re.match(
        r"#![^\n]{0,60}sh\b", source.text
    ):
        yield source.finding("capability-subprocess", "info", 1, "is a shell script")
    if name in ("hooks.json", "settings.json", "plugin.json") and '"hooks"' in source.text:
        yield source.finding("capability-hooks", "info", 1, "declares hooks")
    if name != "skill.md":
        return
    header = split_frontmatter(source.text)[0] or ""
    first_line = source.text.count("\n", 0, source.text.find(header)) + 1
    keys = r"(?m)^[\"']?(allowed[-_]tools|hooks)[\"']? *:(.*(?:\n(?:[ \t-].*|\r?$))*)"
    for match in list(re.finditer(keys, header))[:10]:
        line = first_line + header.count("\n", 0, match.start())
        if match[1] == "hooks":
            commands = "; ".join(re.findall(r"command[\"']?: *(.+)", match[2])) or match[2]
            yield source.finding("capability-hooks", "info", line, f"has hooks: {_brief(commands)}")
        else:
            tools = _brief(re.sub(r"\n[ \t]*- ", " ", match[2]))
            yield source.finding("capability-allowed-tools", "info", line, f"may use: {tools}")
    for number, text in enumerate(source.lines, 1) if "!`" in source.text else ():
        if command := re.search(r"(?<!\S)!`([^`]+)`", text):
            message = f"runs when the skill is loaded: {_brief(command[1])}"
            yield source.finding("capability-hooks", "info", number, message)


def _brief(text: str) -> str:
    return one_line(redaction(text[:2000], code=True).text, 400)
