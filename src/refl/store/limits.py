"""The sizes past which refl refuses. docs/store-format.md lists them with the others."""

from refl.errors import BadInput

MEMORY_BYTES = 256 * 2**10
SKILL_FILE_BYTES = 2**20
SKILL_BYTES, SKILL_FILES = 100 * 2**20, 2000
RECORD_BYTES = 3 * SKILL_BYTES  # a change holds a skill before and after, in base64
DOWNLOAD_BYTES, LISTING_BYTES = 300 * 2**20, 64 * 2**20  # of a repository that has a skill
SILENT_SECONDS, DOWNLOAD_SECONDS = 30, 600
FOLDER_DEPTH = 32
QUEUE = 10_000  # pending changes of each named user, and shared ones
SHARED_OF_A_USER = 200  # of those shared ones


def require_size(name: object, size: int, most: int, next_step: str) -> None:
    if size > most:
        limit = f"{most >> 20} MiB" if most >> 20 else f"{most >> 10} KiB"
        raise BadInput(f"{name} is larger than the limit of {limit}", next_step)


def require_memory_size(size: int, name: str = "The memory") -> None:
    require_size(name, size, MEMORY_BYTES, "Make it a skill's file.")
