"""The `refl` command."""

import gc
import os
import sys


def main() -> None:
    if sys.argv[1:3] == ["hook", "claude-code"]:
        options = dict(zip(sys.argv[3::2], sys.argv[4::2], strict=False))
        if len(sys.argv) % 2 and options.keys() <= {"--store", "--user"}:
            gc.disable()
            from refl.adapters.hook import dispatch

            dispatch.run(options.get("--store"), options.get("--user"))
            sys.stdout.flush()
            sys.stderr.flush()
            os._exit(0)  # all is closed, and every prompt would wait for Python to tidy up
    if sys.argv[1:] == ["hook", "pre-commit"]:
        from refl.githook.early import nothing_to_check

        if nothing_to_check():
            return
    # Most of a short run is spent importing and then tearing down objects that never become
    # garbage. Collecting less often, and not at all on the way out, saves a fifth of it.
    gc.set_threshold(200_000)
    from refl.cli.app import run

    try:
        run()
    finally:
        gc.freeze()


if __name__ == "__main__":
    main()
