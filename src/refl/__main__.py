"""The `refl` command."""


def main() -> None:
    from refl.cli.app import run

    run()


if __name__ == "__main__":
    main()
