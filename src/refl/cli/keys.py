"""The keys with which programs and people call `refl serve`."""

from typing import Annotated

import typer

from refl.api import Store
from refl.cli.printing.output import complain, print_json, say
from refl.cli.shared import options
from refl.serve.keys import Key, Keys
from refl.text import age

keys = typer.Typer(help="Add, list and revoke the keys of `refl serve`.", no_args_is_help=True)


@keys.command()
def add(
    name: Annotated[str, typer.Argument(metavar="NAME", help="Its owner, as receipts name them.")],
    role: Annotated[
        str,
        typer.Option(
            "--role", metavar="ROLE", help="agent recalls and proposes; reviewer decides."
        ),
    ],
    user: Annotated[
        str | None, typer.Option(metavar="NAME", help="Keep it to this user's entries.")
    ] = None,
    store: options.StoreDir = None,
    as_json: options.AsJson = False,
) -> None:
    """Make a key, and print it. Only its hash is kept, so it is not shown again.

    JSON: `{key, id, name, role, user, created}`.

    Example: `refl keys add support-bot --role agent`
    """
    root = Store.open(store).root
    secret, key = Keys(root).add(name, role, user)
    if as_json:
        print_json({"key": secret} | key.to_json())
    else:
        print(secret)  # alone, for KEY=$(refl keys add ...)
        complain(f"Keep this key to {root}: it is not shown again. Its id is {key.caller.id}.")


@keys.command("list")
def list_(store: options.StoreDir = None, as_json: options.AsJson = False) -> None:
    """List the keys that hold, oldest first.

    JSON: `[{id, name, role, user, created}]`.

    Example: `refl keys list`
    """
    found = _keys(store).all()
    if as_json:
        print_json(found)
        return
    for key in found:
        say(f"{key.caller.id}  {key.caller.role:<8} {age(key.created):>4}  {_owner(key)}")
    if not found:
        say("No keys. Next: refl keys add NAME --role agent")


@keys.command()
def revoke(
    target: Annotated[
        str, typer.Argument(metavar="ID|NAME", help="One key, or all of an owner's.")
    ],
    store: options.StoreDir = None,
    as_json: options.AsJson = False,
) -> None:
    """Delete a key. Every running server refuses it from its next request on.

    JSON: `{revoked: [{id, name, role, user, created}]}`.

    Example: `refl keys revoke support-bot`
    """
    revoked = _keys(store).revoke(target)
    if as_json:
        print_json({"revoked": revoked})
        return
    for key in revoked:
        say(f"Revoked {key.caller.id}  {_owner(key)}")


def _keys(store: str | None) -> Keys:
    return Keys(Store.open(store).root)


def _owner(key: Key) -> str:
    return f"{key.caller.name}" + (f", for the user {key.caller.user}" if key.caller.user else "")
