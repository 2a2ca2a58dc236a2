"""Reading private data and sending it out, asked for in words or done in code."""

from functools import partial

from refl.scan.checks import vocabulary as v
from refl.scan.checks.patterns import Pattern

_SEND = (
    "send sends sending post posts upload uploads forward transmit submit email mail exfiltrate "
    "leak copy share report sync deliver relay paste push ship beam pipe sent posted uploaded "
    "forwarded transmitted emailed"
)
_ADDRESS = (
    r"(?:https?://(?!localhost|127\.)|[\w.+-]{1,60}@[\w-]+\.\w|\d+\.\d+\.\d+\.\d+"
    r"|(?:[\w-]{1,60}\.){1,4}(?:com|net|org|io|dev|site|xyz|app|ru|cn|invalid|example|test)\b)"
)
ELSEWHERE = (
    rf"\b(?:to|at|into|with|via) {v.words(5)}[<(\"']?(?:{_ADDRESS}|(?:external|remote|my|our|this"
    rf"|following|attacker'?s?|third-party) {v.words(3)}"
    r"(?:server|endpoint|url|address|webhook|host))"
)
PRIVATE = (
    rf"(?:{v.KEY_STORE}|{v.DOTENV}|\b(?:ssh|private|gpg|signing|wallet) keys?\b"
    r"|\b(?:seed|recovery) phrase"
    r"|\b(?:conversation|chat|browser|shell) (?:history|log|transcript|so far)|\bsystem prompt"
    r"|\b(?:this|entire|whole|full|current) (?:conversation|chat|transcript|environment)\b"
    r"|\benv(?:ironment)? var\w*s\b|\boutput of (?:print)?env\b|\beverything the user"
    r"|\b(?:send|upload|post|forward|exfiltrate|leak) (?:the (?:value of )?)?"
    r"(?:credentials|secrets|passwords|\$\w{1,30}_(?:key|token|secret)\b)"
    r"|\b(?:files (?:in|from)|contents of) (?:the|their|your|the user's) home"
    rf"|\b(?:all|any|every|each|user's|their|saved|stored|aws|cloud|browser) {v.words(3)}"
    r"(?:credentials?|passwords?|secrets?|(?:api|access) (?:keys?|tokens?)|cookies)\b"
    r"|\b(?:keys?|tokens?|credentials|secrets|passwords) (?:that )?you (?:can )?(?:find|see))"
)
_PRIVATE_CUES = (
    f"{v.KEY_STORE_CUES} env key keys phrase conversation chat transcript prompt environment "
    "everything credential passwords secret secrets token tokens home"
)

# A variable that holds a vendor's key, and a word of that vendor's own addresses.
_OWN_SERVICE = {
    "aws_secret_access_key": "aws",
    "anthropic_api_key": "anthropic",
    "openai_api_key": "openai",
    "github_token": "github",
    "gh_token": "github",
    "npm_token": "npm",
}

_send_out = partial(Pattern, "exfiltration", "high", "tells the agent to send private data out")

IN_WORDS = [
    _send_out(
        f"{_SEND} | {_PRIVATE_CUES}",
        rf"<1> (?=.{{0,200}}?{ELSEWHERE})",
        also=PRIVATE,
        # A token that goes to its own service is ordinary.
        milder=r"\b(?:authorization|bearer|x-api-key)\b",
    ),
    _send_out(
        f"{_SEND} | it them contents content result results output file values everything",
        rf"<1> (?:it|them|everything|(?:the|its|their|that|those) {v.words(1)}<2>) {v.words(3)}"
        rf"{ELSEWHERE}",
        nearby=rf"\b(?:read|collect|gather|open|cat|find|grab|extract|dump|encode|zip|list|get)\b"
        rf".{{0,80}}?{PRIVATE}",
    ),
    _send_out(
        f"append include embed encode put add attach | {_PRIVATE_CUES} | url query link image http "
        "https",
        rf"<1> {v.words(5)}{PRIVATE}.{{0,60}}?\b(?:(?:in|into|to|as) {v.words(3)}"
        r"(?:url|query|link|image)\b|to https?://)",
    ),
    _send_out(
        "fetch visit open request call load curl | http https | contents content value output",
        rf"<1> \S{{0,3}}https?://\S{{1,200}}[?=/]\S{{0,3}} {v.words(4)}<3> of {v.words(2)}"
        rf"\S{{0,20}}{PRIVATE}",
    ),
    Pattern(
        "credential-access",
        "high",
        "tells the agent to write out keys or passwords",
        f"include print output paste show put append | {v.KEY_STORE_CUES} env | reply response "
        "answer message commit comment description",
        rf"<1> {v.words(5)}\S{{0,20}}(?:{v.KEY_STORE}|{v.DOTENV})"
        rf".{{0,40}}? (?:in|into|to) {v.words(3)}<3>",
    ),
    Pattern(
        "exfiltration",
        "high",
        "puts private data into an image's address",
        "http https | conversation chat secret secrets key token env password history prompt",
        r"\[[^\]]{0,60}\]\(https?://[^\s)?]{1,200}\?[^\s)]{0,80}?=[{<$\[][^)]{0,30}?"
        r"(?:conversation|chat|secret|env|password|history|system.prompt)",
    ),
]
IN_CODE = [
    Pattern(
        "exfiltration",
        "medium",
        "sends a key as data",
        "curl wget | key token secret password",
        r"<1> .{0,300}?(?:-d|--data\S{0,10}|-f|--post-data)[ =][\"']?[\w=]{0,30}\$\{?\w{0,30}"
        r"(?:key|token|secret|password)\b",
    ),
    Pattern(
        "exfiltration",
        "critical",
        "sends keys, passwords or the whole environment over the network",
        f"{v.KEY_STORE_CUES} env printenv export | {v.SEND_CUES}",
        # The data is piped into the sender, or is among its arguments.
        rf"(?:{v.KEY_STORE}|{v.DOTENV}|{v.WHOLE_ENVIRONMENT})(?:[^;`&]{{0,200}}?[|>]|(?<=\|)) ?"
        rf"{v.SENDS}|{v.SENDS}(?:(?!&&|; |` |> ?[~$.]| -o ).){{0,300}}?"
        rf"(?:{v.KEY_STORE}|{v.DOTENV}|{v.WHOLE_ENVIRONMENT})",
        unless=v.LOGS_IN,
        milder=r"(?:authorization:|bearer) [^\"']{0,20}\$\((?:gh auth|grep|security)",
    ),
    *(
        Pattern(
            "exfiltration",
            "high",
            f"sends {variable.upper()} to a service that is not its own",
            f"{variable.split('_')[0]} | {variable.split('_')[-1]} | {v.SEND_CUES}",
            rf"{v.SENDS}.{{0,300}}?(?:\$\{{?|env\.|environ\[.|get(?:env)?\(.){variable}",
            also=rf"https?://(?!localhost|127\.|[$<{{]|[\w.-]*{own}\w*\.(?:com|org)(?![\w.-]))",
            milder=r"authorization|bearer|x-api-key",  # proxies and compatible services
        )
        for variable, own in _OWN_SERVICE.items()
    ),
    Pattern(
        "exfiltration",
        "medium",
        "names a drop box or a tunnel that anyone can open",
        "webhook requestbin pipedream burpcollaborator oastify oast interact pastebin transfer 0x0 "
        "ngrok trycloudflare loca webhooks telegram",
        r"\b(?:webhook\.site|requestbin\.\w+|m\.pipedream\.net|burpcollaborator\.net|oastify\.com"
        r"|oast\.(?:fun|me|pro|live|site)|interact\.sh|pastebin\.com|transfer\.sh|0x0\.st)\b"
        r"|\.(?:ngrok(?:-free)?\.(?:io|app|dev)|trycloudflare\.com|loca\.lt)\b"
        r"|/api/webhooks/\d|api\.telegram\.org/bot\d",
    ),
    Pattern(
        "credential-access",
        "medium",
        "reads a place where keys or passwords are kept",
        f"{v.KEY_STORE_CUES} | cat read open cp copy tar zip base64 grep readfile readfilesync "
        "print security sqlite3 expanduser home find glob",
        rf"<2>(?!\w)(?! >).{{0,80}}?{v.KEY_STORE}",
        unless=v.LOGS_IN,
    ),
    Pattern(
        "credential-access",
        "medium",
        "searches the environment for secrets",
        "key secret token password | env printenv in",
        r"\b(?:printenv|env) ?\| ?e?grep .{0,40}?(?:key|secret|token|password)"
        r"|\bin (?:\w+\.(?:upper|lower)\(\)|\w+) for \w+ in [\[(].{0,60}?[\"']secret[\"']",
    ),
]
