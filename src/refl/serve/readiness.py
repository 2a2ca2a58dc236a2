"""Whether a process can do its work."""

from refl import moving
from refl.store import postgres, settings
from refl.store.layout import Layout
from refl.store.repository import require_repository


def require_ready(layout: Layout) -> None:
    settings.load(layout.root)
    require_repository(layout.root)
    if layout.database:
        with postgres.connection(layout, *moving.SCHEMAS):  # migrates them, or refuses newer ones
            postgres.ping(layout)
