"""What kind of thing a shell command does. Nothing here runs one."""

import re
from functools import lru_cache

from refl.learn.detector.vocabulary import any_of

_LOOKING = re.compile(
    any_of(
        r"""ls ll cat head tail less wc grep egrep rg ag find fd tree pwd cd echo printf which type
        whoami file stat du df date sleep true diff sort uniq cut awk jq nl ps env open code
        sed_-n git_(?:status|log|diff|show|blame|branch|rev-parse|ls-files|grep|remote)
        \S+_(?:--version|--help|-h)"""
    )
    + r"(?:\s|$)"
)
_TEST_RUNNERS = "pytest|unittest|jest|vitest|mocha|rspec|phpunit|ctest"
_CHECK = re.compile(
    rf"\b(?:{_TEST_RUNNERS}|tox|nox|mypy|tsc|eslint)\b"
    r"|^(?!git |cp |mv |rm |mkdir )\S+ (?:run |-\S+ )*(?:tests?|check|lint|verify|validate)\b"
    r"|\brollout status\b|(?m:^)(?>.*?\bcurl\b).*\b(?:health\w*|ready|status|version)\b"
    r"|^\S*(?:smoke|verify|check|test)[\w-]*\.(?:sh|py)\b"
)
_INSTALL = re.compile(r"\b(?:install|(?:apk|uv|poetry|pnpm|yarn|cargo) add|pacman -S)\b")
_SETUP = re.compile(
    r"^(?:source |\. |export \w+=|chmod \S*x )|^\S+ (?:\S+ ){0,2}"
    + any_of(
        r"""ci sync init setup bootstrap download tidy generate codegen migrate build start up
        login auth trust allow activate use submodule_update"""
    )
    + r"\b(?![./-])"
)
_TESTS = re.compile(rf"\b(?:tests?|{_TEST_RUNNERS})\b")
# Putting right the state of one moment.
_RECOVERY = re.compile(
    r"\bgit (?:-C \S+ )?(?:reset|rebase|stash|revert|restore|cherry-pick|reflog|read-tree|fsck"
    r"|checkout --|merge --)|\b(?:p?kill|killall)\b|\brm [^&;|]*\.(?:lock|pid)\b"
)
# A place on one person's machine, or one commit.
_OF_ONE_OCCASION = re.compile(
    r"(?<![\w.])/(?:Users|home)/|\b(?=[a-f]*\d)(?=\d*[a-f])[\da-f]{12,}\b"
)
_WRITES = re.compile(r"sed -i(?<!\wsed -i)|>(?<![2&=-]>)>? *(?!/dev/|&)[\w./~]")
_TRIMMINGS = re.compile(r"(?<!\s)\s*(?:2>&1|\|\s*(?:head|tail)\b[^|;&]*+$)")
_ABSOLUTE_CD = re.compile(r"""^cd ["']?[/~][^&;]*(?:&&|;)\s*""")
# Ways round a safeguard, and running what was just downloaded. Neither is worth teaching.
_RECKLESS = re.compile(
    r"--no-verify|--force(?:-with-lease)?(?![\w-])|--insecure|--break-system-packages"
    r"|\|\| *(?:true|:)"
    r"|chmod (?:-R )?777|\|\s*(?:sudo )?(?:ba|z)?sh\b|\$\((?:curl|wget)"
    r"|\bpush\b.* -f\b|\brm -\w*r\w* +[/~]"
)


def bare(command: str) -> str:
    """Without the machine's own folder and what only shortens the output."""
    return _TRIMMINGS.sub("", _ABSOLUTE_CD.sub("", command.strip())).strip()


@lru_cache(maxsize=8)  # each signal asks it of the same command
def only_looks(command: str) -> bool:
    unquoted = re.sub(r"""'[^']*'|"[^"]*\"""", "", command)
    return all(_LOOKING.match(part.strip()) for part in re.split(r"&&|\|\|?|;", unquoted))


def writes_files(command: str) -> bool:
    return "<<" in command or command.startswith("patch ") or bool(_WRITES.search(command))


def is_check(command: str) -> bool:
    return bool(_CHECK.search(command)) and not is_install(command) and not only_looks(command)


def is_install(command: str) -> bool:
    return bool(_INSTALL.search(command))


def is_setup(command: str) -> bool:
    """It provides what other commands need."""
    return is_install(command) or bool(_SETUP.search(command))


def runs_tests(command: str) -> bool:
    return is_check(command) and bool(_TESTS.search(command))


def is_teachable(command: str) -> bool:
    if len(command) > 200 or "\n" in command or only_looks(command):
        return False
    return not any(each.search(command) for each in (_RECKLESS, _RECOVERY, _OF_ONE_OCCASION))
