"""The model files on this machine, each with a record of where it came from and its sha256."""

import hashlib
import json
import os
import re
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from refl.errors import Failed
from refl.models.catalog import source_of
from refl.store import files, records
from refl.store.layout import FORMAT, personal_store


@dataclass(frozen=True)
class ModelFile:
    source: str  # a repository, `repository:file`, or the user's own file
    path: str
    sha256: str
    size: int
    modified: int  # with the size, tells when the hash must be taken again
    revision: str | None = None
    inputs: dict[str, str] | None = None  # the sha256 of each downloaded file

    @property
    def name(self) -> str:
        """For receipts, which should not carry someone's folders."""
        return Path(self.path).name if self.source == self.path else self.source

    @property
    def remedy(self) -> str:
        if self.source == self.path:
            return "Get a fresh copy of the file."
        return f"Run `refl models pull {self.source}`."

    def to_json(self) -> dict[str, object]:
        return asdict(self)


def folder() -> Path:
    named = os.environ.get("REFL_MODELS_DIR")
    return Path(named).expanduser().resolve() if named else personal_store().with_name("models")


def named_by_variable() -> str:
    return os.environ.get("REFL_MODEL", "").strip()


def all_are_off() -> bool:
    return named_by_variable() == "none"


def is_own_file(name: str) -> bool:
    on_hub = re.match(r"[\w.-]+/[\w.-]+:", name)
    looks_like_file = name.lower().endswith(".gguf") and not on_hub
    return looks_like_file or os.path.isfile(os.path.expanduser(name))


def stem_for(source: str) -> Path:
    readable = re.sub(r"[^\w-]+", "-", re.split("[/:]", source.removesuffix(".gguf"))[-1])[:60]
    return folder() / f"{readable}-{files.sha256(os.fsencode(source))[:8]}"


def installed() -> list[ModelFile]:
    return [_load(record) for record in sorted(folder().glob("*.json"))]


def register(
    source: str, path: Path, revision: str | None = None, inputs: dict[str, str] | None = None
) -> ModelFile:
    stat = path.stat()
    model = ModelFile(
        source, str(path), hash_file(path), stat.st_size, stat.st_mtime_ns, revision, inputs
    )
    _save(model)
    return model


def find(name: str, *, rehash: bool = False) -> ModelFile:
    """A model that is here and whole. Nothing is ever downloaded from this."""
    own = is_own_file(name)
    source = str(Path(name).expanduser().resolve()) if own else source_of(name)
    record = stem_for(source).with_suffix(".json")
    model = _load(record) if record.exists() else None
    if own:
        if not os.path.isfile(source):
            raise Failed(f"The model file {name} is missing", "Check its path.")
        if model is None or rehash or not _unchanged(model):
            return register(source, Path(source))
        return model
    if model is None or not os.path.isfile(model.path):
        raise Failed(f"The model {name} is not on this machine", f"Run `refl models pull {name}`.")
    if rehash or not _unchanged(model):
        if hash_file(Path(model.path)) != model.sha256:
            raise Failed(f"The model file {model.path} is damaged", model.remedy)
        if not _unchanged(model):
            _save(replace(model, modified=os.stat(model.path).st_mtime_ns))
    return model


def hash_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _unchanged(model: ModelFile) -> bool:
    stat = os.stat(model.path)
    return (stat.st_size, stat.st_mtime_ns) == (model.size, model.modified)


def _save(model: ModelFile) -> None:
    record = {"format": FORMAT} | asdict(model)
    files.write(stem_for(model.source).with_suffix(".json"), json.dumps(record, indent=1).encode())


def _load(file: Path) -> ModelFile:
    with records.reading(file, "Delete it, then pull that model again."):
        record = records.load(file.read_bytes(), file)
        del record["format"]
        model = ModelFile(**record)
        if model.source == model.path:
            return model
        # A pulled file lies beside its record, wherever the folder has been moved to.
        return replace(model, path=str(file.with_suffix(".gguf")))
