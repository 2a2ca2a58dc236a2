"""A GGUF as a backend. llama.cpp and the model load only when there is something to ask."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from refl.models import library
from refl.models.interface import Completion, Message, Prompt, Style

if TYPE_CHECKING:
    from refl.models.llama.generator import Generator
    from refl.models.llama.talker import Talker


class Local:
    batch_size, at_once, is_charged = 8, 1, False

    def __init__(self, name: str, settings: Mapping[str, Any]) -> None:
        self.name = self._given = name
        self.sha256: str | None = None
        self._settings, self.window = settings, settings["context_tokens"]
        self.generator: Generator | None = None
        self.talker: Talker | None = None

    def complete(self, prompt: Prompt, inputs: Sequence[str]) -> list[Completion]:
        if self.generator is None:
            from refl.models.llama.generator import Generator

            self.generator = Generator(self._file(), self._settings)
        return self.generator.complete(prompt, inputs)

    def stream(self, messages: Sequence[Message], style: Style) -> Iterator[str]:
        if self.talker is None:
            from refl.models.llama.talker import Talker

            self.talker = Talker(self._file(), self._settings)
        return self.talker.stream(messages, style)

    def close(self) -> None:
        for loaded in (self.generator, self.talker):
            if loaded:
                loaded.close()

    def _file(self) -> library.ModelFile:
        file = library.find(self._given)
        self.name, self.sha256 = file.name, file.sha256
        return file
