"""A GGUF as a backend. llama.cpp and the model load only when there is something to ask."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from refl.models import library
from refl.models.extra import require_local
from refl.models.interface import Completion, Prompt

if TYPE_CHECKING:
    from refl.models.llama.generator import Generator


class Local:
    batch_size = 8

    def __init__(self, name: str, settings: Mapping[str, Any]) -> None:
        self.name = self._given = name
        self.sha256: str | None = None
        self._settings = settings
        self.generator: Generator | None = None

    def complete(self, prompt: Prompt, inputs: Sequence[str]) -> list[Completion]:
        if self.generator is None:
            require_local("llama_cpp")
            file = library.find(self._given)
            from refl.models.llama.generator import Generator

            self.generator = Generator(file, self._settings)
            self.name, self.sha256 = file.name, file.sha256
        return self.generator.complete(prompt, inputs)

    def close(self) -> None:
        if self.generator:
            self.generator.close()
