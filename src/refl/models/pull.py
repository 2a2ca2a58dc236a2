"""Getting models onto this machine. The only code that downloads, and only when asked."""

import json
import math
import re
import shutil
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from refl.errors import BadInput, Failed
from refl.models import library
from refl.models.catalog import FOR_RECALL, MULTILINGUAL, PRESETS, QUANTISATIONS, source_of
from refl.models.extra import require_local
from refl.models.hub import RemoteFile, Repository
from refl.models.interface import Progress
from refl.models.library import ModelFile
from refl.store import locks

_NEEDED = re.compile(
    r"(config|tokenizer|tokenizer_config|sentence_bert_config|modules|1_Pooling/config)\.json"
    r"|chat_template\.jinja|model(-\d+-of-\d+)?\.safetensors"
)


class _Plan(NamedTuple):
    source: str
    repository: Repository
    files: list[RemoteFile]
    quantisation: str | None  # None for a ready-made GGUF

    @property
    def scratch(self) -> Path:
        return library.stem_for(self.source).with_suffix(".part")

    def place(self, file: RemoteFile) -> Path:
        """Under the revision, so that a resumed download never joins two versions."""
        folder = self.scratch / re.sub(r"\W", "", self.repository.revision)
        return folder / (file.name if self.quantisation else "model.gguf")

    @property
    def room_needed(self) -> int:
        size = sum(file.size for file in self.files)
        have = sum(self.place(f).stat().st_size for f in self.files if self.place(f).exists())
        # Converting holds the download, a 16-bit copy and the quantised file at once.
        return int(size * (2.6 if self.quantisation else 1)) - have


def pull(
    names: list[str], quantisation: str | None = None, progress: Progress = lambda *_: None
) -> list[ModelFile]:
    """A preset brings its text model and those that recall uses. Whole files are kept."""
    if quantisation not in (None, *QUANTISATIONS):
        raise BadInput(f"Cannot quantise to {quantisation}", f"Use {', '.join(QUANTISATIONS)}.")
    wanted: dict[str, str | None] = {}  # each with its quantisation
    for name in names:
        wanted[name] = quantisation
        if name in PRESETS:
            wanted |= {each: wanted.get(each) for each in FOR_RECALL}
    with locks.holding(library.folder() / "pull.lock", math.inf, "Another pull is running"):
        plans = [_plan(name, how) for name, how in wanted.items() if not _is_here(name, how)]
        needed = sum(plan.room_needed for plan in plans)
        free = shutil.disk_usage(library.folder()).free
        if needed > free:
            raise Failed(
                f"{library.folder()} has {free / 1e9:.1f} GB free; this needs {needed / 1e9:.1f}",
                "Free some space, or set $REFL_MODELS_DIR to another disk.",
            )
        for plan in plans:
            _carry_out(plan, progress)
    return [library.find(name) for name in wanted]


def _is_here(name: str, quantisation: str | None) -> bool:
    if library.is_own_file(name):
        _require_gguf(Path(name).expanduser())
        return True
    if quantisation and ":" not in source_of(name):
        return False
    with suppress(Failed, BadInput):
        return bool(library.find(name, rehash=True))
    return False


def _plan(name: str, quantisation: str | None) -> _Plan:
    source = source_of(name)
    match = re.fullmatch(r"([\w-][\w.-]*/[\w-][\w.-]*)(?::(.+))?", source)
    if not match:
        raise BadInput(
            f"There is no model called {name!r}",
            f"Give {', '.join([*PRESETS, MULTILINGUAL])}, a .gguf file, or OWNER/REPO[:FILE].",
        )
    if not match[2]:
        require_local("gguf")
        require_local("llama_cpp")
    repository = Repository(match[1])
    ready = [file for file in repository.files if file.endswith(".gguf")]
    if match[2] in ready:
        if re.search(r"-\d{5}-of-\d{5}\.gguf$", match[2]):
            raise BadInput(f"{match[2]} is one part of several", "Join them with llama-gguf-split.")
        return _Plan(source, repository, [repository.describe(match[2])], None)
    needed = list(filter(_NEEDED.fullmatch, repository.files))
    if match[2] or not any(file.endswith(".safetensors") for file in needed):
        choices = f"Add one of its files after a colon: {', '.join(ready[:8])}."
        raise BadInput(
            f"{match[1]} has no {match[2] or 'safetensors'}",
            choices if ready else "Choose a repository with GGUF or safetensors files.",
        )
    of_presets = {each.source: each.quantisation for each in PRESETS.values()}
    quantisation = quantisation or of_presets.get(source) or "Q8_0"
    files = sorted(map(repository.describe, needed), key=lambda file: file.size)
    return _Plan(source, repository, files, quantisation)


def _carry_out(plan: _Plan, progress: Progress) -> None:
    target, inputs = library.stem_for(plan.source).with_suffix(".gguf"), {}
    for file in plan.files:
        inputs[file.name] = plan.repository.download(file, plan.place(file), progress)
        if plan.quantisation and file.name == "config.json":
            from refl.models.convert.checkpoint import require_convertible

            # Before the weights, which come last and can be gigabytes.
            require_convertible(json.loads(plan.place(file).read_bytes()))
    result = plan.place(plan.files[-1])
    if plan.quantisation:
        from refl.models.convert.pipeline import convert

        step = f"{plan.source.partition('/')[2]}: converting to {plan.quantisation}"
        progress(step, 0, None)
        result = convert(result.parent, plan.quantisation)
        progress(step, result.stat().st_size, result.stat().st_size)
    _require_gguf(result)
    result.replace(target)
    library.register(plan.source, target, plan.repository.revision, inputs)
    shutil.rmtree(plan.scratch)


def _require_gguf(path: Path) -> None:
    if not path.is_file():
        raise BadInput(f"The model file {path} is missing", "Check its path.")
    with path.open("rb") as file:
        if file.read(4) != b"GGUF":
            raise BadInput(f"{path} is not a GGUF file", "Choose another.")
