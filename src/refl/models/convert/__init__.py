"""Safetensors to GGUF, without torch. Importing anything in here needs the extra `local`."""

from refl.models.extra import require_local

require_local("gguf")
