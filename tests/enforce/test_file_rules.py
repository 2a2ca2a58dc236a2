import pytest

from refl.enforce.calls import Breach, Edit, ToolCall
from refl.enforce.matching import breach, breaches
from refl.enforce.wildcards import covers
from written_rules import rule

VENDOR = rule("path", files="vendor/**", unless="vendor/README.md")
LOG = rule("content", text="console.log", files="src/**/*.{ts,tsx}")
PATCH = "*** Begin Patch\n*** Update File: {}\n@@\n a\n-b\n+console.log(b)\n*** End Patch"
DIFF = "--- a/{0}\n+++ b/{0}\n@@ -1 +1 @@\n-b\n+console.log(b)"


@pytest.mark.parametrize(
    ("glob", "inside", "outside"),
    [
        ("vendor/", ["vendor/a", "x/vendor/a/b"], ["vendor", "vendored/a", "/tmp/vendor/a"]),
        ("/vendor", ["vendor", "vendor/a"], ["x/vendor/a"]),
        ("*.lock", ["uv.lock", "a/b.lock"], ["a.locked", "lock"]),
        ("src/*.ts", ["src/a.ts"], ["src/a/b.ts", "x/src/a.ts"]),
        ("src/**/*.{ts,js}", ["src/a.ts", "src/a/b/c.js"], ["src/a.tsx", "a.ts"]),
        ("**/gen/**", ["gen/a", "a/gen/b/c"], ["a/gen"]),
        ("v?/[ab].py", ["v1/a.py"], ["v1/c.py", "v12/a.py"]),
        ("app/[id]/*", ["app/[id]/page.tsx"], ["app/x/page.tsx"]),
        ("/etc/**", ["/etc/hosts"], ["/usr/etc/a"]),
    ],
)
def test_globs(glob, inside, outside):
    assert [path for path in inside + outside if covers((glob,), path)] == inside


def test_a_glob_does_not_backtrack():
    assert not covers(("*a" * 90 + "b", "**/a/" * 30 + "b", "*?" * 90 + "b"), "a" * 4000)
    assert not covers(("**/a/" * 30 + "b",), "a/" * 2000 + "c")


@pytest.mark.parametrize(
    "command",
    [
        "echo x > vendor/a",
        "make && gen 2>&1 >> ./vendor/a",
        "> vendor/a",
        "{ echo a; echo b; } &> vendor/a",
        "cat <<EOF > vendor/a\nx\nEOF",
        "echo x | sudo tee -a a vendor/a",
        "sed -i.bak -e s/a/b/ vendor/a",
        "sed -i '' s/a/b/ vendor/a",
        "perl -pi -e s/a/b/ vendor/a",
        "rm -rf vendor",
        "rm vendor/*.js",
        "rm {src,vendor}/a",
        "mv vendor/a a",
        "git mv a vendor/",
        "cp a vendor",
        "cp -t vendor a b",
        "touch src/../vendor/a",
        "touch /home/me/app/vendor/a",
        "touch ../app/vendor/a",
        "cd vendor/x && touch a",
        "cd src; cd ..; pushd vendor; touch a",
        "git -C vendor rm a",
        "bash -c 'cd vendor; rm a'",
        'f=vendor/a; echo x > "$f"',
        'for f in vendor/*; do sed -i s/a/b/ "$f"; done',
        'touch "vendor/$name"',
        "find vendor -name '*.js' -exec sed -i s/a/b/ {} +",
        "find vendor -type f | xargs rm",
        "find vendor -delete",
        "curl -so vendor/a localhost",
        "npx prettier --write vendor/a.js",
        f"apply_patch <<'EOF'\n{PATCH.format('vendor/a')}\nEOF",
        f"git apply <<'EOF'\n{DIFF.format('vendor/a')}\nEOF",
        f"cat <<'EOF' | patch -p1\n{DIFF.format('vendor/a')}\nEOF",
    ],
)
def test_a_command_that_changes_a_path(command):
    assert breach(VENDOR, ToolCall(command, top="/home/me/app")).path.startswith("vendor")


@pytest.mark.parametrize(
    "command",
    [
        "cat vendor/a > a",
        "sort < vendor/a",
        "sed -n 1p vendor/a",
        "sed -i s/vendor/x/ a",
        "sed -i -f vendor/script a",
        "cp vendor/a .",
        "cp -r vendor /tmp/",
        "find vendor | xargs -I% cp % out/",
        "ln -s vendor/a a",
        "touch -r vendor/a a",
        "echo 'x > vendor/a'",
        "[[ a > vendor/a ]]",
        "echo x > vendor/README.md",
        "(cd vendor; ls); touch a",
        "cd vendor && ls 2>&1 && cd - && touch a",
        "cd vendor && touch ../a",
        "cd /tmp && touch vendor/a",
        'cd "$(mktemp -d)" && touch vendor/a',
        "touch $other/vendor/a",
        "git rm --cached vendor/a",
        "git add vendor/a && npm install",
        "prettier --check vendor/a.js",
        "find . -path ./vendor -prune -o -name a -exec rm {} +",
        f"git apply --check <<'EOF'\n{DIFF.format('vendor/a')}\nEOF",
        f"cat > a.patch <<'EOF'\n{DIFF.format('vendor/a')}\nEOF",
    ],
)
def test_a_command_that_leaves_it_alone(command):
    assert breach(VENDOR, ToolCall(command, top="/home/me/app")) is None


def test_a_path_is_taken_from_the_folder_of_the_call():
    assert breach(VENDOR, ToolCall("rm a", folder="vendor")) == Breach("vendor/a", "vendor/a")
    assert not breach(VENDOR, ToolCall("rm vendor/a", folder="src"))
    assert breach(VENDOR, ToolCall(edits=(Edit("/app/src/../vendor/a"),), top="/app"))


def test_removing_a_folder_changes_what_is_in_it():
    assert breach(rule("path", files="src/gen/**"), ToolCall("rm -r src"))
    assert not breach(rule("path", files="*.lock"), ToolCall("rm -r src"))


def test_clearing_a_build_folder_is_no_edit_of_it():
    assert not breach(rule("path", files="dist/"), ToolCall("rm -rf dist/ && make"))
    assert breach(rule("path", files="dist/"), ToolCall("rm dist/a.js"))


def adds(text, path, after, before="", **fields):
    call = ToolCall(edits=(Edit(path, before, after),))
    return [each.line for each in breaches(rule("content", text=text, **fields), call)]


@pytest.mark.parametrize(
    ("text", "path", "found", "not_found"),
    [
        (
            "console.log",
            "a.tsx",
            [
                "console\n  .log (1)",
                "get('http://x'); console.log(1)",
                "`${console.log(1)}`",
                "<p onA={a}>Don't {console.log(1)}</p>",
                "a.split(/'/); console.log(1)",
            ],
            [
                "a() // console.log(1)",
                "/*\nconsole.log(1)\n*/",
                " * calls console.log\n */",
                "say('no console.log here')",
                "spy('console.log')",
                "`a\nconsole.log(1)`",
                "myconsole.log(1); console.logger",
            ],
        ),
        (
            "print(",
            "a.py",
            ["print (1)", "a = '#'; print(a)", "f'{print(1)}'"],
            ["pprint(1)", "console.print(1)", "# print(1)", '"""\nprint(1)\n"""', "'print(1)'"],
        ),
        (": any", "a.ts", ["let a:any"], ["let a: anything", "'error: any'"]),
        (".unwrap()", "a.rs", ["fn f<'a>(a: &'a A) { a.unwrap() }"], ["a.unwrap_or(1)"]),
        ("from 'lodash'", "a.js", ['import a from "lodash"'], ["import a from 'lodash-es'"]),
        ("moment", "a.js", ["require('moment')"], ["say('wait a moment')"]),
        ("http://", "a.go", ['get("http://x")'], ['get("https://x")', "// http://x"]),
        ("SELECT *", "a.py", ['run("SELECT * FROM a")'], ['"""Not SELECT * here."""']),
        ("@ts-ignore", "a.ts", ["// @ts-ignore"], ["say('no @ts-ignore')"]),
        ("# type: ignore", "a.py", ["a = b  #type:ignore[x]"], ["a = b"]),
        ("==", "a.js", ["a == b"], ["a === b", "a !== b"]),
        ("sudo", "a.sh", ["echo $# && sudo ls"], ["ls # no sudo"]),
    ],
)
def test_only_code_counts(text, path, found, not_found):
    assert [code for code in found + not_found if adds(text, path, code)] == found


@pytest.mark.parametrize(
    ("before", "after", "lines"),
    [
        ("console.log(1)\na", "b\nif (x) {\n  console.log(1)\n}", []),
        ("console.log(a)", "console.log(renamed)", []),
        ("console.log(1)", "console.log(2)\r\nconsole.log(1)\r\n", [1]),
        ("console.log(1)", "console.log(1)\nconsole.log(1)", [2]),
        ("console.log(user)", "console.log(1)\nconsole.log(users)", [1]),
        ("// console.log(1)", "console.log(1)", [1]),
    ],
)
def test_only_what_is_added_counts(before, after, lines):
    assert adds("console.log", "a.js", after, before) == lines


def test_code_that_moves_between_files_is_not_added():
    edits = Edit("src/a.ts", "console.log(1)", ""), Edit("src/b.ts", "", "  console.log(1)")
    assert not breach(LOG, ToolCall(edits=edits))


def test_a_document_counts_only_if_the_rule_names_documents():
    assert not adds("console.log", "README.md", "Avoid console.log")
    assert not adds("console.log", "src/README.md", "Avoid console.log", files="src/")
    assert adds("simply", "README.md", "It simply works", files="*.md")


@pytest.mark.parametrize(
    ("command", "is_stopped"),
    [
        ("cat > src/a.ts <<'EOF'\nconsole.log(1)\nEOF", True),
        ("tee src/a.ts <<EOF >/dev/null 2>&1 | cat\nconsole.log('a')\nEOF", True),
        ("echo 'console.log(1)' >> src/old.ts", True),
        ("cd src && printf '// a\\n%s\\n' 'console.log(1)' | tee a.ts", True),
        ("sed -i 's/log.info/console.log/' src/a.ts", True),
        ("sed -i '3i console.log(1)' src/a.ts", True),
        (f"apply_patch <<'EOF'\n{PATCH.format('src/a.ts')}\nEOF", True),
        ("sed -i 's/console\\.log/log.info/' src/a.ts", False),
        ("sed -i '/console.log/d' src/a.ts", False),
        ("echo '// console.log(1)' > src/a.ts", False),
        ("echo 'console.log(1)' > a.ts", False),
        ("grep console.log a > src/a.ts", False),
        ("cat > src/old.ts <<EOF\nmore()\nconsole.log(1)\nEOF", False),
    ],
)
def test_code_that_a_command_writes(command, is_stopped, tmp_path):
    (tmp_path / "src").mkdir()
    (tmp_path / "src/old.ts").write_text("console.log(1)\n")
    assert bool(breach(LOG, ToolCall(command, top=str(tmp_path)))) == is_stopped
