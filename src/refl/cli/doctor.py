import typer

from refl.cli.printing.output import paint, print_json
from refl.cli.shared import options

_MARKS = {
    "ok": ("ok", "green"),
    "problem": ("PROBLEM", "red"),
    "not-checked": ("skipped", "yellow"),
}


def doctor(store: options.StoreDir = None, as_json: options.AsJson = False) -> None:
    """Check git, the database, each connected agent, llama.cpp and each model.

    Exits 1 on a problem.

    JSON: `{ok, checks: [{name, status, message}]}`; a status is `ok`, `problem` or `not-checked`.
    """
    from refl.doctor import examine  # loads jsonschema

    checks = []
    for check in examine(store):
        checks.append(check)
        if not as_json:
            mark, colour = _MARKS[check.status]
            print(paint(f"{mark:<9}", fg=colour), paint(f"{check.name}: {check.message}"), sep="")
    healthy = all(check.status != "problem" for check in checks)
    if as_json:
        print_json({"ok": healthy, "checks": checks})
    if not healthy:
        raise typer.Exit(1)
