"""lock and sbom."""


def lock() -> None:
    raise NotImplementedError


def sbom() -> None:
    raise NotImplementedError
