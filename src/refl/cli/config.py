from typing import Annotated

import typer

from refl.api import Store
from refl.cli.printing.output import paint, print_json, say
from refl.cli.shared import options
from refl.errors import BadInput
from refl.store import settings


def config(
    words: Annotated[list[str] | None, typer.Argument(metavar="KEY VALUE")] = None,
    unset: Annotated[bool, typer.Option("--unset", help="Restore the default.")] = False,
    store: options.StoreDir = None,
    as_json: options.AsJson = False,
) -> None:
    """List the settings, show one, or change one.

    Example: `refl config editor "code --wait"`
    """
    words = words or []
    if words and words[0] in ("get", "set", "list"):  # the habit from git and npm
        words = words[1:]
    if len(words) > 2 or (unset and len(words) != 1):
        raise BadInput("That is not a setting", "Give KEY, KEY VALUE (quoted), or KEY --unset.")
    opened = Store.open(store)
    if words:
        settings.lookup(words[0])
    if unset or len(words) == 2:
        opened.configure(words[0], None if unset else words[1])
    values = {
        key: value for key, value in opened.settings().items() if key in words[:1] or not words
    }
    if as_json:
        print_json(values)
    elif len(words) == 1 and not unset:
        say("" if values[words[0]] is None else str(values[words[0]]))
    else:
        for key, value in values.items():
            setting = settings.lookup(key)
            print(paint(key, bold=True), "=", paint("(not set)" if value is None else str(value)))
            say(f"  {setting.help} {'Personal' if setting.personal else 'Shared'}.", dim=True)
