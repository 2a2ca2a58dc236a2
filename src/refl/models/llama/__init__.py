"""llama.cpp in this process. Importing anything in here needs the extra `local`."""

from refl.models.extra import require_local

require_local("llama_cpp")
