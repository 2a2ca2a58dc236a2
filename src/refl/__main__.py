"""The `refl` command."""

import gc


def main() -> None:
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
