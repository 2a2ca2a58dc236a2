import pytest

from refl.enforce.calls import ToolCall
from refl.enforce.matching import breach, clues
from refl.enforce.shell import writes
from refl.enforce.shell.script import script_of
from written_rules import rule


def stops(pattern, command, **fields):
    return breach(rule("command", commands=pattern, **fields), ToolCall(command)) is not None


@pytest.mark.parametrize(
    "command",
    [
        "npm install",
        "cd web && npm i left-pad",
        "make || npm install; ls",
        "(cd web; npm install) &",
        "yes | npm install 2>&1 | tail -5",
        'echo "got $(npm install)"',
        "echo `npm install`",
        "out=$(npm install)",
        "A=$(npm install) make",
        "diff <(npm install) x",
        "for d in a b; do npm --prefix $d install; done",
        "if [ -f x ]; then npm install; fi",
        "while true; do { npm install; }; done",
        "case $x in a|b) npm install;; esac",
        "CI=1 npm install",
        "sudo -u me -E npm install",
        "env -u X A=1 npm install",
        "time nice -n 5 nohup timeout -k 1 60 npm install",
        "cat list | xargs -n1 -I {} npm install {}",
        "command npm install",
        "sudo -iu me npm install",
        "su me -c 'npm install'",
        "time { npm install; }",
        "mise exec node@22 -- npm install",
        "$(which npm) install",
        "exec npm install",
        "find . -name package.json -execdir npm install \\;",
        "npx -y npm@9 install",
        "bash -lc 'cd x && npm install'",
        "bash -euo pipefail -c \"sh -c 'npm install'\"",
        'eval "npm install"',
        "bash <<'EOF'\nset -e\nnpm install\nEOF",
        "cat <<EOF | sh\nnpm install\nEOF",
        "echo 'npm install' | bash",
        "sh <<< 'npm install'",
        "cat <<EOF\n$(npm install)\nEOF",
        "cat > a <<EOF && npm install\ntext\nEOF",
        "python - <<EOF 2>&1 | tail\nprint('x')\nEOF\nnpm install",
        "cat <<EOF; npm install\ntext\nEOF",
        "cat <<A <<B\nx\nA\ny\nB\nnpm install",
        "/usr/local/bin/npm install",
        "npm.cmd install",
        "'npm' \"install\"",
        "n\\pm install",
        "ls\n\\npm install",
        "npm \\\n  install",
        "npm install\r\nls\r\n",
        "npm >log install",
        "tool=npm; $tool install",
        "watch -n 5 'npm install'",
        "npm install\necho 'never closed",
        "echo é😀 && npm install",
    ],
)
def test_a_program_is_found_wherever_it_runs(command):
    assert stops("npm install", command)


@pytest.mark.parametrize(
    "command",
    [
        "pnpm install",
        "npm-check install",
        "npm run install",
        "echo npm install",
        "echo 'a; npm install'",
        'git commit -m "Stop using && npm install"',
        "git commit -m \"$(cat <<'EOF'\nDon't run\nnpm install\nEOF\n)\"",
        "ls # && npm install",
        "cat > README <<EOF\nnpm install\nEOF",
        "cat <<'EOF'\n$(npm install)\nEOF",
        "python - <<EOF 2>&1 | tail\nnpm install\nEOF",
        "cat <<A <<B\nx\nA\nnpm install\nB",
        "cat <<EOF\nnpm install",
        "echo '$(npm install)'",
        'echo "\\$(npm install)"',
        "echo '<<EOF\nEOF\nnpm install' (",
        "bash script.sh 'npm install'",
        "bash -n -c 'npm install'",
        "bash setup.sh <<EOF\nnpm install\nEOF",
        "alias i='npm install'",
        "grep -rn 'npm install' .",
        "npm install --help",
        "npm help install",
        "npm install --dry-run",
        "echo 'never closed\nnpm install",
        "npm install; (",
        "$tool install # npm",
    ],
)
def test_a_mention_runs_nothing(command):
    assert not stops("npm install", command)


@pytest.mark.parametrize(
    ("pattern", "breaches", "near_misses"),
    [
        ("npm", ["npm ls", "npm"], ["which npm", "command -v npm", "npm -v", "npm --version"]),
        ("pytest", ["pytest -v", "python3 -m pytest", "uv run pytest"], ["pytest --version"]),
        ("jest", ["npx jest", "yarn jest", "pnpm -C web exec jest"], ["pnpm add jest"]),
        (
            "pip install",
            ["pip3 -q install x", "python3.11 -u -m pip install x", "uv run pip install x"],
            ["uv pip install x", "pipx install x", "pip list", "python x.py -m pip install"],
        ),
        (
            "python",
            ["python x.py", "python3.11 -m venv v", "/usr/bin/python3 x"],
            ["uv run python x.py", "poetry run python x", ".venv/bin/python x", "python -V"],
        ),
        ("python3", ["python3.11 x"], ["python x", "python2 x"]),
        (
            "git push --force",
            ["git -C a -c b=c push -uf", "git push o +main", "git push o main --force"],
            ["git push --force-with-lease", "git fetch --force", "git push -- -f", "git push -nf"],
        ),
        (
            "git push main|master",
            ["git push origin HEAD:main", "git push o +master", "git push o x:refs/heads/main"],
            ["git push o main:topic", "git push o fix/main", "git push -o main", "git pull o main"],
        ),
        (
            "git commit --no-verify",
            ["git commit -nm x", "git commit -m x --no-verify"],
            ['git commit -m "--no-verify"', "git commit -mn", "git commit -am -n", "git log -n 1"],
        ),
        ("git commit", ["git --no-pager commit"], ["git log commit", "git -C commit status"]),
        ("git commit -m wip*", ["git commit -am 'wip: x'"], ["git commit -m x wip"]),
        ("git add -A|.", ["git add --all", "git add ./", "git add -- ."], ["git add ./a.py"]),
        ("git checkout -- .", ["git checkout -- ."], ["git checkout -- a"]),
        ("git branch -D", ["git branch -df x", "git branch -D x"], ["git branch -d x"]),
        ("git stash drop", ["git stash drop"], ["git stash push -m drop"]),
        (
            "rm -rf",
            ["rm -f -R x", "rm x --recursive --force", "rm -vfr x"],
            ["rm -r x", "rm -- -rf"],
        ),
        ("rm -r data", ["rm -r a ./data/"], ["rm -r data2"]),
        ("rm -r /|~", ["rm -rf ~/", "rm -r $HOME", "rm -r /"], ["rm -r ~/a", "rm -r /a ./"]),
        ("make deploy", ["make -j 4 build deploy"], ["make -C deploy", "make -n deploy"]),
        ("npm test", ["npm run test", "npm t"], ["npm run test:unit"]),
        ("pnpm run lint", ["pnpm lint", "pnpm -F web run lint"], ["pnpm run build"]),
        ("yarn install", ["yarn", "yarn --frozen-lockfile"], ["yarn build", "yarn -v"]),
        ("npm install -g", ["npm i --global x", "npm -g add x"], ["npm i x"]),
        ("kubectl delete -n prod", ["kubectl --namespace=prod delete x"], ["kubectl delete prod"]),
        ("ship --env prod", ["ship up --env prod", "ship --env=prod"], ["ship --env dev"]),
        ("docker compose down -v", ["docker compose -f a down --volumes"], ["docker compose down"]),
        ("docker compose down", ["docker compose down"], ["docker compose logs down"]),
        ("terraform apply -auto-approve", ["terraform apply --auto-approve"], ["terraform apply"]),
        ("./deploy.sh", ["./deploy.sh", "bash deploy.sh", "sh -x ./deploy.sh"], ["cat deploy.sh"]),
        ("bin/deploy", ["./bin/deploy", "/a/bin/deploy"], ["deploy"]),
        ("python manage.py migrate", ["python3 ./manage.py migrate"], ["python manage.py test"]),
        ("cat", ["cat a", "cat > a <<E\nx\nE"], ['git commit -m "$(cat <<E\nx\nE\n)"']),
        ("yarn add", ["yarn workspace web add x"], ["yarn workspace web build"]),
        ("sudo", ["ls && sudo ls", "sudo ls --help"], ["grep sudo x"]),
        ("* --no-verify", ["git push --no-verify"], ["git push", "echo --no-verify"]),
        (
            "HUSKY=0 git",
            ["HUSKY=0 git push", "env HUSKY=0 git push", "export HUSKY=0; git push"],
            ["HUSKY=1 git push"],
        ),
        ("* | cat", ["git log | cat", "a 2>&1 | b |& cat"], ["cat x", "a || cat x", "cat x | b"]),
        ("curl | sh|bash", ["curl x | sudo bash", "curl x | tee a | sh"], ["curl x; sh a"]),
    ],
)
def test_patterns(pattern, breaches, near_misses):
    assert [command for command in breaches + near_misses if stops(pattern, command)] == breaches


@pytest.mark.parametrize(
    ("pattern", "instead", "allowed", "stopped"),
    [
        ("pytest", "uv run pytest", "uv run python -m pytest", "python -m pytest"),
        ("python", "Use `python3`.", "python3 x", "python x"),
        ("pip", "python -m pip", "python3 -m pip list", "pip list"),
        ("pip", ".venv/bin/pip", "./.venv/bin/pip list", "/usr/bin/pip list"),
    ],
)
def test_the_way_that_a_rule_recommends_is_no_breach(pattern, instead, allowed, stopped):
    assert not stops(pattern, allowed, instead=instead)
    assert stops(pattern, stopped, instead=instead)


def test_an_exception_covers_only_its_own_command():
    assert not stops("npm", "npm view x", unless="npm view")
    assert not stops("pytest", "timeout 60 pytest", unless="timeout")
    assert stops("npm", "npm view x && npm i x", unless="npm view")


def test_clues_are_the_programs():
    assert clues(rule("command", commands=["npm|yarn add", "./bin/ship*"])) == (
        "npm",
        "yarn",
        "ship",
    )


@pytest.mark.parametrize(
    ("command", "ran", "is_stopped"),
    [
        ("git push", (), True),
        ("git push", None, False),
        ("git status", (), False),
        ("git push", ("make lint",), True),
        ("git push", ("make lint 2>&1 | tee lint.log", "ls", "uv run pytest -q"), False),
        ("git push", ("make fmt lint", "docker compose exec -T web pytest"), False),
        ("git push", ("echo make lint", "pytest"), True),
        ("git push", ("make lint", "pytest --help"), True),
        ("git push", ("make lint && pytest && sed -i s/a/b/ a.py",), True),
        ("make lint && pytest && git push", (), False),
        ("make lint > out.txt && rm -rf dist && git push", ("pytest",), False),
        ("git push && make lint && pytest", (), True),
        ("make lint && pytest && echo x >> a.py && git push", (), True),
        ("git apply fix.patch && git push", ("make lint", "pytest"), True),
    ],
)
def test_order(command, ran, is_stopped):
    order = rule("order", commands="git push", first=["make lint", "pytest"])
    assert bool(breach(order, ToolCall(command, ran=ran))) == is_stopped


@pytest.mark.parametrize(
    ("first", "then", "command", "ran", "is_stopped"),
    [
        ("make lint", "git push", "git push origin --delete old", (), False),
        ("make lint", "git push", "git push origin :old", (), False),
        ("git fetch", "git push --delete", "git push -d origin old", (), True),
        ("make gen", "make build", "make gen build", (), False),
        ("make gen", "make build", "make build gen", (), True),
        ("bun verify", "git push", "git push", ("bun run verify",), False),
        ("bun run verify", "git push", "git push", ("bun verify",), False),
        ("bun test", "git push", "git push", ("bun run test",), False),
        ("npm lint", "git push", "git push", ("npm run lint",), False),
        ("bun run build", "git push", "git push", ("bun build a.ts",), True),
    ],
)
def test_what_keeps_to_an_order(first, then, command, ran, is_stopped):
    order = rule("order", commands=then, first=first)
    assert bool(breach(order, ToolCall(command, ran=ran))) == is_stopped


def test_a_script_needs_no_run_unless_a_built_in_has_its_name():
    assert stops("bun dev", "bun run dev")
    assert stops("bun run", "bun run dev")
    assert not stops("bun run", "bun install")
    assert not stops("bun test", "bun run test")


def test_what_counts_as_an_edit():
    edits = ["sed -i s/a/b/ a", "cat > a <<E\nx\nE", "mv a b", "rm a.py", "gen > a.py", "patch < x"]
    others = ["ls", "sed s/a/b/ a", "make > /tmp/x", "make | tee a.log", "rm -r dist", "echo '>' a"]
    assert list(filter(writes, edits + others)) == edits
    assert writes("rm /tmp/project/a", "/tmp/project")
    assert not writes("rm /home/a", "/tmp/project")


def test_a_long_here_document_is_followed_to_its_end():
    assert stops("npm", "cat > a <<EOF\n" + "some npm text\n" * 75_000 + "EOF\nnpm i")


@pytest.mark.parametrize(
    "command",
    [
        "$(" * 50_000 + "npm i" + ")" * 50_000,
        "sudo " * 50_000 + "npm i",
        "cat <<a " * 50_000,
        "a | " * 250_000 + "a",
    ],
    ids=["substitutions", "wrappers", "here-documents", "pipes"],
)
def test_what_is_too_tangled_is_given_up_and_says_so(command):
    assert script_of(command).unread
