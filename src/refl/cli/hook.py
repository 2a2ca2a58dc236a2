"""hook."""


def hook() -> None:
    raise NotImplementedError
