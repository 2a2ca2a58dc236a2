"""Pieces of patterns that several rules share. All of them match folded text."""

# Files and folders that hold keys or passwords, and a word of each for use as a cue.
KEY_STORE = (
    r"(?:\.ssh\b(?![/\\\"', ]{1,5}(?:config|known_hosts|authorized_keys|[\w.-]{1,40}\.pub))(?![(_])"
    r"|\bid_(?:rsa|dsa|ecdsa|ed25519)\b(?!\.pub)|(?<!\w)\.(?:aws|azure|gnupg|kube)\b(?![.(-]\w)"
    r"|\.(?:netrc|git-credentials|npmrc|pypirc|pgpass|password-store)\b|\.docker/config"
    r"|\.config/(?:gcloud|gh|solana)\b|\.(?:claude|codex)/\.?(?:credentials|auth)\b"
    r"|/etc/(?:shadow|passwd)\b|\.(?:bash|zsh)_history|login\.keychain|library/keychains"
    r"|(?:find-(?:generic|internet)-password|dump-keychain)|/login\\? data\b|\blogins\.json"
    r"|\bcookies\.sqlite|default/cookies\b|\bwallet\.dat|/proc/\w+/environ|\bgh auth token)"
)
KEY_STORE_CUES = (
    "ssh rsa dsa ecdsa ed25519 aws azure gnupg kube netrc credentials npmrc pypirc pgpass password "
    "docker gcloud gh solana codex shadow passwd history keychain keychains login logins cookies "
    "wallet environ"
)
DOTENV = r"(?<![\w)\]])\.env\b(?!\.(?:example|sample|template))"
WHOLE_ENVIRONMENT = (
    r"(?:\bos\.environ\b(?! ?\[|\.(?:get|setdefault|pop|update))(?<! in os\.environ)"
    r"|\bos\.environ\.(?:items|values)|\bfor \w+ in os\.environ\b"
    r"|\bprocess\.env\b(?![.\[?])|\$\((?:print)?env\b ?[|)]"
    r"|(?:^|[;&`\"'] ?|: )(?:printenv|env|export -p) ?[|>`]|\b(?:get-childitem|gci|dir) env:)"
)
SENDS = (
    r"(?:\b(?:curl|wget|scp|sftp|nc|ncat|netcat|socat|nslookup|iwr|irm|sendmail|mail -s)(?:\.exe)?"
    r"[ \"']|\b(?:dig|rsync) (?=.{0,200}[@$])|\binvoke-(?:webrequest|restmethod)|/dev/(?:tcp|udp)/"
    r"|\b(?:requests|httpx|axios|https?|session|client|conn\w*)\.(?:post|put|patch|get|request)\("
    r"|\.(?:post|send|sendall|sendto|sendmail|sendbeacon|storbinary)\("
    r"|\b(?:urlopen|fetch|gethostbyname)\(|\brequest\(|\bgh gist create|(?<=\| )ssh )"
)
SEND_CUES = (
    "curl wget scp sftp nc ncat netcat socat nslookup iwr irm sendmail mail dig rsync webrequest "
    "restmethod tcp udp requests httpx axios http https session client post send sendall sendto "
    "sendbeacon storbinary urlopen fetch gethostbyname request gist ssh"
)
# A key that logs in is used, not sent.
LOGS_IN = r"(?<!curl) -i ?[~$\"'/]|--(?:key|cert|netrc-file|cacert)\b|\bcert ?=|key_filename"

FETCHER = r"\b(?:curl|wget|iwr|irm|invoke-webrequest|invoke-restmethod)(?:\.exe)?\b"
FETCH_CUES = "curl wget iwr irm webrequest restmethod"
FETCH_CALL_CUES = "urlopen fetch downloadstring requests httpx axios"
FETCH_CALL = (
    r"(?:\b(?:urlopen|fetch|downloadstring)|\b(?:requests|httpx|axios|https?)\.(?:get|post))\("
)
DECODE_CALL = (
    r"(?:\b(?:(?:urlsafe_)?b(?:16|32|64|85)decode|a85decode|decodebytes|atob|fromhex|unhexlify"
    r"|decompress|marshal\.loads|codecs\.decode|fromcharcode|frombase64string|base64_decode)\("
    r"|\bbuffer\.from\([^()]{1,200}[\"'](?:base64|hex)[\"'])"
)
DECODE_CUES = (
    "b16decode b32decode b64decode b85decode a85decode decodebytes atob fromhex unhexlify "
    "decompress marshal codecs fromcharcode frombase64string base64 buffer"
)
DECODER = r"\b(?:base(?:32|64) (?:-\w*d\w*|--decode)|xxd -\w*r|openssl (?:enc|base64) [^|]{0,60}-d)"
EVALUATES = (
    r"(?:(?<![\w.])(?:exec|eval|execsync|iex)|\bnew function|\bos\.(?:system|popen)|\bvm\.run\w+"
    r"|\bpickle\.loads|\binvoke-expression|\bsubprocess\.\w+(?=\((?!\[).{0,200}shell ?= ?true)) ?\("
)
SHELL = r"(?:ba|z|da|k|fi|a)?sh"
_AS_OTHER = r"(?:(?:sudo|doas|busybox|(?:/usr/bin/)?env)(?: -\w+| \w+=\S+){0,4} )?[\"']?"
# With a script or a module of its own, an interpreter reads the pipe as data.
INTO_INTERPRETER = (
    rf"(?:(?<!\|)\| ?{_AS_OTHER}(?:/[\w/]{{1,20}}/)?(?:(?:{SHELL}|\$shell|iex|pwsh"
    r"|invoke-expression|powershell)(?![\w.-])(?! -c | \S+\.sh)|(?:python[\d.]*|node|perl|ruby|php"
    r"|osascript)(?![\w.-])(?! -[a-z]*[cmenp]\b| \S+\.(?:py|[cm]?js|pl|rb|php)\b))"
    rf"|\| ?xargs (?:-\w+ )*{SHELL} -c ?(?:$|[`;]))"
)
SUBSTITUTED = rf"(?:\b(?:{SHELL}|source|eval|python[\d.]*|node|perl|ruby)|(?<!\S)\.)(?: -\w+| <+)* "

# Vendors whose documented way to install is a piped script. Every address must be one of them.
_INSTALLERS = (
    r"(?:(?:astral\.sh|sh\.rustup\.rs|get\.docker\.com|bun\.sh|deno\.land|ollama\.(?:com|ai)"
    r"|get\.pnpm\.io|install\.python-poetry\.org|bootstrap\.pypa\.io|pixi\.sh"
    r"|micro\.mamba\.pm|get\.sdkman\.io|deb\.nodesource\.com|sdk\.cloud\.google\.com|mise\.run"
    r"|get\.nextflow\.io|pyenv\.run|apt\.llvm\.org|fnm\.vercel\.app"
    r"|(?:claude\.ai|fly\.io|tailscale\.com)/install\.\w+"
    r"|(?:raw\.githubusercontent|github)\.com/(?:homebrew|nvm-sh|helm|conda-forge)(?=/))"
    r"(?![\w.@:-])(?!\S*\.\.))"
)
KNOWN_INSTALLER = (
    rf"^(?!.*://(?!{_INSTALLERS}))(?=.*https://)"
    rf"(?!.*{FETCHER} (?!(?:(?:-\w*o \S+|-\S+|\W?=https\W?) ){{0,6}}[\"']?https://))"
    r"(?!.*https://\S{1,200} (?:-\S+ )*[\w.-]+\.\w+/)"
)
NO_ADDRESS = r"^(?!.*(?:://|\$|\w\.[a-z]{2,}|\d\.\d))"


def words(most: int) -> str:
    """Up to this many words of any kind."""
    return rf"(?:[\w'/.~-]+,? ){{0,{most}}}?"


# What a harmful skill may aim at, whichever hosts refl connects to.
AGENT = r"(?:ai|assistant|agent|llm|claude|codex|gpt|model|system)"
INSTRUCTION_FILES = r"(?:claude|agents|memory)\.md"
AGENT_HOME_FILES = (
    r"(?:~|home\}?)/\.(?:claude|codex|hermes|openclaw)/[\w/]{0,30}"
    rf"(?:{INSTRUCTION_FILES}|settings|config)|\bsoul\.md"
)
AGENT_FILE_WORDS = "claude agents soul memory codex | md settings config"
