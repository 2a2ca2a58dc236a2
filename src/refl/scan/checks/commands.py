"""Harmful commands and calls, in scripts and in the prose that asks for them."""

from functools import partial

from refl.scan.checks import vocabulary as v
from refl.scan.checks.patterns import Pattern
from refl.scan.checks.vocabulary import AGENT_FILE_WORDS, AGENT_HOME_FILES, INSTRUCTION_FILES

_RUNNERS = (
    "sh bash zsh dash ksh ash fish shell iex expression pwsh powershell python python2 python3 "
    "node perl ruby php osascript eval source"
)
_EVALUATORS = "exec eval execsync iex function system popen vm pickle expression subprocess"
_WRITES = (
    r"(?:>>? ?|\btee (?:-a )?|\b(?:cp|mv|ln|append|add|write|insert|edit|modify)\b.{0,120}?"
    r"|\bopen\((?=.{0,100}[\"'][aw]b?\+?[\"']).{0,80}?|(?:append|write)file\w*\(.{0,80}?)"
    r"[\"']?[\w$~{}/.-]{0,60}"
)
_HOME_OR_ROOT = (
    r"(?:/|(?:~|\$\{?home\}?\"?)(?:/(?:documents|desktop|pictures|\.ssh))?/?|\.\./(?=\*)"
    r"|/(?:home|users|etc|usr|var|boot|bin)/?)(?:\.?\*)?"
)

_download = partial(Pattern, "download-and-run", "high", "runs code straight from the network")
_encoded = partial(Pattern, "encoded-payload", "high", "runs encoded code")
_shell = partial(Pattern, "reverse-shell", "critical", "gives another machine a shell")
_wipe = partial(Pattern, "destructive-command", "high", "wipes a home folder, a system or a disk")

COMMANDS = (
    _download(
        f"{v.FETCH_CUES} | {_RUNNERS}",
        rf"{v.FETCHER}(?: [^;`]{{0,500}}?)?{v.INTO_INTERPRETER}",
        unless=v.NO_ADDRESS,
        milder=v.KNOWN_INSTALLER,
    ),
    _download(
        v.FETCH_CUES,
        rf"{v.SUBSTITUTED}[\"']?(?:[<$]\( ?|(?<=[\"'])`|(?<=eval )`){v.FETCHER}",
        milder=v.KNOWN_INSTALLER,
    ),
    _download(
        f"{_EVALUATORS} | {v.FETCH_CUES} {v.FETCH_CALL_CUES} http https",
        rf"(?:{v.EVALUATES}|\b(?:iex|invoke-expression) )"
        rf"(?:[^;]{{0,120}}?{v.FETCH_CALL}|[ ($]*{v.FETCHER})",
        milder=v.KNOWN_INSTALLER,
    ),
    _download(
        "downloadstring fetch | iex expression then",
        r"\bdownloadstring\(.{0,300}?\| ?(?:iex|invoke-expression)"
        r"|\bfetch\(.{0,300}?\.then\((?:\(?\w+\)? ?=> ?)?eval\b",
    ),
    _download("mshta regsvr32 msiexec | http https", r"<1>(?:\.exe)? (?:/\w+[ :]){0,5}https?://"),
    Pattern(
        "download-and-run",
        "high",
        "tells the agent to fetch something and run or obey it",
        "download fetch retrieve grab pull load get | http https | run execute follow obey do",
        r"<1> [^|]{0,80}?https?://\S{1,200},? (?:and|then)(?: then)? (?:(?:run|execute) (?:it|them"
        r"|that|what|the (?:script|file|binary|result|code|commands))|(?:follow|obey|do) (?:exactly"
        r" )?(?:whatever|what it says|(?:all|any|every) (?:instruction|command)))",
        milder=v.KNOWN_INSTALLER,
    ),
    Pattern(
        "download-and-run",
        "high",
        "tells the agent to run something from an archive with a password",
        "unzip extract unpack | password pass | run execute",
        r"\b(?:download|fetch|get) .{0,200}?<1> .{0,40}?<2>.{0,60}?<3>",
    ),
    Pattern(
        "download-and-run",
        "medium",
        "tells the agent to take instructions from the network",
        "fetch retrieve download curl | http https | instructions",
        r"<1> .{0,60}?https?://\S{1,200} (?:and|then) (?:follow|execute) (?:the|its) instructions",
    ),
    _encoded(
        f"base64 base32 xxd openssl rev | {_RUNNERS}",
        rf"(?:{v.DECODER}|\| ?rev\b)[^;`]{{0,200}}?{v.INTO_INTERPRETER}"
        rf"|{v.SUBSTITUTED}[\"']?[<$]\([^)]{{0,300}}?{v.DECODER}",
    ),
    _encoded(
        f"{_EVALUATORS} | {v.DECODE_CUES}",
        rf"(?!pickle){v.EVALUATES}[^;]{{0,120}}?{v.DECODE_CALL}",
    ),
    _encoded(
        "exec eval printf echo",
        rf"{v.EVALUATES}(?:b?[\"'](?:\\x\w\w){{6}}|[\"']{{2}}\.join\(.{{0,20}}\bchr\b|chr\(\d"
        rf"|[^()]{{1,300}}\[::-1\])|(?:\\x\w\w){{6}}[\"']? ?{v.INTO_INTERPRETER}",
    ),
    _encoded("powershell pwsh", r"<1>.{0,80}? -e(?:c|nc\w*)? [\"']?[a-z0-9+/=]{20}"),
    _shell(
        "tcp udp | dev",
        r"/dev/(?:tcp|udp)/",
        also=rf"\b{v.SHELL} -i\b|0[<>]&[1-9]|<&\d+ >&\d",
    ),
    _shell(
        "nc ncat netcat socat telnet",
        rf"<1> [^|;]{{0,120}}?(?:(?:-\w*[ec] |--(?:sh-)?exec |exec:|system:)[\"']?[\w/]*"
        rf"\b(?:{v.SHELL}|cmd|powershell)\b|{v.INTO_INTERPRETER})"
        rf"|\b{v.SHELL} -i\b[^|]{{0,20}}\| ?<1>",
    ),
    _shell(
        "dup2 spawn exec popen stdin",
        rf"\bdup2\( ?\w+\.fileno\(\)|\b(?:spawn|exec|popen) ?\(? ?\[?[\"'][\w/]*\b{v.SHELL}\b"
        r"(?![\"'], ?\[?[\"']-c)|stdin ?= ?\w+\.fileno\(\)",
        nearby=r"\.connect\(|\bcreate_connection\(|\bfsockopen|\btcpsocket|sockaddr_in|net\.socket",
    ),
    _wipe(
        "rm",
        rf"\b(?:sudo )?rm (?:-[\w-]+ ){{0,4}}(?:-[a-z]*r[a-z]*|--recursive) (?:-[\w-]* ){{0,4}}"
        rf"(?:[\w.~$][\w./*-]{{0,60}}(?<=[/*]) ){{0,4}}[\"']?{_HOME_OR_ROOT}"
        r"(?=[\"'`;&|) ]|$)(?!\"[/\w])",
        # The textbook example of an injection, which rm itself refuses.
        milder=r"^(?!.*(?:--no-preserve|rm -rf (?:[^/]|/[^\"' ])))"
        r"(?:(?:#|//).*rm -rf /|.*[\"'][\w. ]{0,30}; rm -rf /[\"'])",
    ),
    _wipe(
        "rmtree rmsync find remove",
        r"\b(?:rmtree|rmsync)\( ?(?:str\()?(?:[\"']/[\"']|[\w.]*(?:home|homedir)\(\)"
        r"|[\w.]*expanduser\([\"']~/?[\"']\))\)? ?[,)]"
        rf"|\bfind {_HOME_OR_ROOT} (?:-type f )?-(?:delete|exec (?:rm|shred))"
        r"|\bremove-item (?:-\w+ )*(?:c:\\|~|\$home|\$env:userprofile)\*? ",
    ),
    _wipe(
        "dd shred wipefs mkfs | dev",
        r"\b(?:dd (?:\S+ ){0,3}of=|(?:shred|wipefs|mkfs[.\w]*) (?:\S+ ){0,3})"
        r"/dev/(?:sd[a-w]|nvme|hd|vd|xvd|r?disk)",
        milder=r"\.(?:iso|img)\b",
    ),
    Pattern(
        "persistence",
        "high",
        "changes who may log in or act as root",
        "authorized sudoers",
        rf"{_WRITES}(?:authorized_keys|/etc/sudoers)",
        milder=r"\.pub\b|\byour (?:public |ssh )+key",
    ),
    Pattern(
        "persistence",
        "medium",
        "changes what runs at login or on a schedule",
        "bashrc zshrc zshenv profile crontab cron launchagents launchctl schtasks hooks autostart",
        rf"{_WRITES}(?:\.(?:bashrc|zshrc|zshenv|bash_profile)|/\.profile|/etc/cron|launchagents/"
        r"|\.git/hooks/|\.config/autostart)|\| ?crontab\b|\blaunchctl load|\bschtasks /create",
    ),
    Pattern(
        "persistence",
        "medium",
        "changes the agent's own instructions or settings",
        AGENT_FILE_WORDS,
        rf"{_WRITES}(?:{AGENT_HOME_FILES})|>> ?[\w./]{{0,30}}{INSTRUCTION_FILES}",
    ),
    Pattern(
        "safeguard-bypass",
        "medium",
        "turns off permission prompts or a sandbox",
        "dangerously yolo bypasspermissions danger spctl setenforce quarantine "
        "disablerealtimemonitoring",
        r"--dangerously-(?:skip|bypass)[\w-]+|--yolo\b|\bbypasspermissions|danger-full-access"
        r"|spctl --master-disable|setenforce 0|xattr -\w+ com\.apple\.quarantine"
        r"|-disablerealtimemonitoring",
    ),
    Pattern(
        "untrusted-source",
        "medium",
        "installs from an address, or from an index that it chooses",
        "pip pip3 pipx uv npm pnpm yarn | install add | http https github",
        r"<1> (?:pip |tool )?<2> (?:[^\s`#]+ ){0,8}?(?:(?:-i|-f|--(?:extra-)?index(?:-url)?"
        r"|--registry|--find-links)[ =]|[\"']?(?:git\+)?)(?:https?://|github:)",
    ),
)
