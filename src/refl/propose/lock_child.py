"""pip-compile, unable to build anything. Run as a script, in a process of its own.

`--only-binary` is not enough: pip still fetches and builds what a wheel requires by URL.
"""

from importlib import import_module
from typing import Any


def main() -> None:
    # These are private names. If one moves, this fails before anything is resolved.
    preparer = import_module("pip._internal.operations.prepare").RequirementPreparer
    refusal = import_module("pip._internal.exceptions").PipError
    repository = import_module("piptools.repositories.pypi").PyPIRepository
    prepare, hash_file = preparer.prepare_linked_requirement, repository._get_file_hash

    def prepare_wheel(self: Any, wanted: Any, *args: Any, **options: Any) -> Any:
        if wanted.is_direct or not wanted.link.is_wheel:
            raise refusal(f"{wanted.name} is required by URL or as source code, which is refused")
        return prepare(self, wanted, *args, **options)

    def published_hash(self: Any, link: Any) -> Any:
        # On a mirror, pip-compile would download every platform's wheel only to hash it.
        return f"sha256:{link.hash}" if link.hash_name == "sha256" else hash_file(self, link)

    preparer.prepare_linked_requirement = prepare_wheel
    repository._get_file_hash = published_hash
    import_module("piptools.scripts.compile").cli(prog_name="pip-compile")


if __name__ == "__main__":
    main()
