"""The hook before a tool, with many rules in two stores, beside a Python that does nothing."""

import argparse
import json
import resource
import subprocess
import sys
import time
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path

import made_up
from refl.enforce.examples import with_examples
from refl.enforce.reading import as_json
from refl.enforce.rule import Rule
from refl.store.entry import Entry
from refl.store.layout import personal_store
from stores import compile_refl, filled_store, scratch_folder
from timing import medians, print_machine, report

NO_PARSE, PARSE = 4, 8  # times a bare Python's start
LONGEST_WAIT = 5  # seconds; the host gives up at 30
MEGABYTE = 2**20
USUAL = {
    "Use pnpm, not npm.": Rule("command", commands=("npm install",), instead="pnpm install"),
    "Never force-push.": Rule("command", commands=("git push --force|-f",)),
    "Run `make lint` before you push.": Rule("order", commands=("git push",), first=("make lint",)),
    "Never edit vendor/.": Rule("path", files=("vendor/**",)),
    "No console.log in src/.": Rule("content", files=("src/**/*.ts",), text=("console.log(",)),
}
# Each would keep a backtracking matcher busy for years.
HOSTILE = {
    "A hostile word.": Rule("command", commands=(f"hostile {'*a' * 30}*b",)),
    "A hostile glob.": Rule("path", files=(f"hostile/{'**/a*/' * 12}b",)),
}


def lessons(first: int, number: int) -> Iterator[Entry]:
    """The four kinds, in about the shares that they have among real sessions' lessons."""
    for n in range(first, first + number):
        if n % 20 < 7:
            text = f"Never run `tool{n} deploy --fast`."
            rule = Rule("command", commands=(f"tool{n} deploy --fast|-f",), instead="make deploy")
        elif n % 20 < 13:
            text = f"Do not call legacy{n}() in src/part{n}/."
            rule = Rule("content", files=(f"src/part{n}/**/*.ts",), text=(f"legacy{n}(",))
        elif n % 20 < 17:
            text = f"Run `check{n}` before `release{n}`."
            rule = Rule("order", commands=(f"release{n}",), first=(f"check{n}",))
        else:
            text, rule = f"Never edit generated{n}/.", Rule("path", files=(f"generated{n}/**",))
        yield entry(text, rule)


def entry(text: str, rule: Rule) -> Entry:
    return Entry(text, "playbook", enforce=as_json([with_examples(rule)]))


def shell(command: str) -> dict[str, object]:
    return {"tool_name": "Bash", "tool_input": {"command": command}}


def on_file(tool: str, file: Path, **given: str) -> dict[str, object]:
    return {"tool_name": tool, "tool_input": {"file_path": str(file), **given}}


def calls(project: Path) -> dict[str, tuple[dict[str, object], int | None, bool]]:
    """Each with its target, if it has one beside not stalling, and whether it is stopped."""
    code = project / "src/app.ts"
    code.parent.mkdir()
    code.write_text("".join(f"export const value{n} = {n} // a comment\n" for n in range(300)))
    edit = partial(on_file, "Edit", code, old_string="value7 = 7")
    lines = "x = 1\n" * (MEGABYTE // 6)
    return {
        "a command with no rule's program": (shell("ls -la src | head -20"), NO_PARSE, False),
        "reading a file": (on_file("Read", code), NO_PARSE, False),
        "a command that is parsed": (shell("git status && git diff --stat"), PARSE, False),
        "a command that writes": (shell("sed -i s/a/b/ src/app.ts"), PARSE, False),
        "a command that is stopped": (shell("cd web && npm install left-pad"), PARSE, True),
        "an edit": (edit(new_string="value7 = 8"), PARSE, False),
        "an edit that is stopped": (edit(new_string="value7 = console.log(7)"), PARSE, True),
        "1 MB in a here-document": (shell(f"cat > a <<E\n{lines}E\nnpm install"), None, True),
        "1 MB of commands": (shell("git status; " * (MEGABYTE // 12)), None, False),
        "1 MB of `refl --store`": (shell("refl --store " * (MEGABYTE // 13)), None, False),
        "1 MB of brackets": (shell(f"git {'$(' * (MEGABYTE // 2)}"), None, False),
        "1 MB written to a file": (on_file("Write", code, content=lines), None, False),
        "a hostile word": (shell(f"hostile {'a' * 100_000}"), None, False),
        "a hostile glob": (on_file("Write", project / f"hostile/{'aa/' * 200}c"), None, False),
    }


def cpu_time() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rules", type=int, default=1000)
    parser.add_argument("--rounds", type=int, default=40)
    parser.add_argument("--cpu", action="store_true", help="count CPU time, on a busy machine")
    options = parser.parse_args()
    clock = cpu_time if options.cpu else time.perf_counter
    print_machine()
    compile_refl()
    with scratch_folder() as scratch:
        (project := scratch / "project").mkdir()
        subprocess.run(["git", "init", "--quiet", project], check=True)
        named = [entry(*each) for each in (USUAL | HOSTILE).items()]
        private = options.rules // 10
        others = lessons(private, options.rules - private - len(named))
        filled_store(project, [*named, *others, *islice(made_up.statements(1), options.rules)])
        filled_store(personal_store(), lessons(0, private))
        hook = [Path(sys.executable).with_name("refl"), "hook", "claude-code", "--store", project]
        cases = calls(project)
        time.sleep(2)  # folders that have only just changed are listed again on every run

        def run(name: str) -> None:
            fields, _, is_stopped = cases[name]
            # A session of its own for each stop, or the person would soon be asked instead.
            session = str(time.time_ns()) if is_stopped else name
            event = {"hook_event_name": "PreToolUse", "session_id": session, "cwd": str(project)}
            sent = json.dumps(event | fields)
            done = subprocess.run(hook, input=sent, capture_output=True, text=True, check=True)
            assert ('"deny"' in done.stdout) == is_stopped and not done.stderr, (name, done)

        start = clock()
        run(next(iter(cases)))
        print(f"{options.rules:,} rules, a tenth of them private, and as many lessons with none")
        print(f"the first call, which makes the caches: {clock() - start:.1f} s")
        bare = partial(subprocess.run, [sys.executable, "-c", "pass"], capture_output=True)
        usual = {name: partial(run, name) for name, (_, most, _) in cases.items() if most}
        times = medians({"bare": bare} | usual, options.rounds, clock)
        times |= medians({name: partial(run, name) for name in cases.keys() - usual}, 1, clock)
    met = []
    for name, (_, most, _) in cases.items():
        if most:
            met.append(report(name, times[name], "python -c pass", times["bare"], most))
        else:
            met.append(times[name] <= LONGEST_WAIT)
            outcome = "met" if met[-1] else "MISSED"
            print(f"{name}: {times[name]:.2f} s, target at most {LONGEST_WAIT} s: {outcome}")
    sys.exit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
