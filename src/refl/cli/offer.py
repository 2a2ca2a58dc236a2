"""Asking the person, once for each host, whether a model may read its sessions."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from refl.api import Store
from refl.cli.options import StoreDir
from refl.cli.output import interactive, say
from refl.errors import BadInput
from refl.hosts import registry
from refl.store import project
from refl.store.settings import READERS
from refl.text import count

if TYPE_CHECKING:
    from refl.learn.offer import Offer, Offers
    from refl.learn.options import Options

_SENT = (
    "your words, excerpts of the agent's words and commands, and the stored entries nearest to "
    "each lesson. Secrets are redacted, and tools' output is left out."
)


def choose(
    host: Annotated[
        str | None,
        typer.Argument(metavar="HOST", help=f"{registry.listed('other')}."),
    ] = None,
    store: StoreDir = None,
) -> None:
    """Choose which model may read an agent's sessions, or that none may.

    It shows what is here and where the text would go, and asks.
    In a script, use `refl config HOST_reader MODEL`, or `none`; `refl config` lists the keys.
    """
    from refl.models.choice import clients, leaves_choice_to_hosts

    present = [each.name for each in registry.every() if each.home().is_dir()]
    hosts = [registry.named(host, "other")] if host else present or ["other"]
    if not interactive():
        key = READERS[hosts[0]]
        raise BadInput(
            "This asks in a terminal", f"Here, run `refl config {key} MODEL`, or `none`."
        )
    opened = Store.open(store)
    if not leaves_choice_to_hosts(opened.settings()):
        raise BadInput(
            "$REFL_MODEL, `reflection_model`, `model` or `model_reads` already decides who reads",
            "See `refl config`, and unset it to choose for each agent.",
        )
    offers = _offers(opened)
    for each in hosts:
        with _quietly():
            offer = offers.offer(each)
        if offer.candidates:
            _ask(opened, offer)
        else:
            say(f"No capable model was found for {_sessions_of(each)}.", bold=True)
            models = ", ".join(clients())
            say(f"  Name one with `refl config {READERS[each]} MODEL`: {models}, URL#MODEL,")
            say("  or strong after `refl models pull strong`.")


def offer_before_learning(store: Store, files: Sequence[str], options: "Options") -> None:
    offers = _offers(store, options.all_projects or bool(files))
    offers.since, offers.scripted = options.since, options.reads_scripted
    with _quietly():
        found = offers.for_host(options.host) if options.host else offers.for_files(files)
    for offer in found:
        if offer.amount.sessions:
            _ask(store, offer)


def offer_after_connecting(store: Store, host: str) -> None:
    with _quietly():
        found = _offers(store).for_host(host)
    for offer in found:
        _ask(store, offer)


def _offers(store: Store, all_projects: bool = False) -> "Offers":
    from refl.learn.offer import Offers

    return Offers(store.settings(), None if all_projects else project.served_by(store.root))


def _ask(store: Store, offer: "Offer") -> None:
    first, *others = offer.candidates
    key, sessions = READERS[offer.host], _sessions_of(offer.host)
    say(f"A capable model finds far more lessons in {sessions} than the rules do.", bold=True)
    say(f"  To: {first.destination}.")
    say(f"  What: {_SENT}")
    say(f"  How much: {_how_much(offer, store.settings()['daily_tokens'])}")
    for each in others[:3]:
        say(f"  Or say no, and use this machine: `refl config {key} '{each.model}'`", dim=True)
    agreed = typer.confirm("Let it read them, now and in the background?", default=False)
    store.configure(key, first.model if agreed else "none")
    say(f"Saved as `{key}` in your own settings. `refl models choose` changes it.", dim=True)
    print()


def _how_much(offer: "Offer", daily_tokens: int) -> str:
    sessions, tokens = round(offer.amount.sessions), int(float(f"{offer.amount.tokens:.2g}"))
    so_far = f"about {tokens:,} tokens for {count(sessions, 'session')} so far"
    amount = so_far if sessions else "a few thousand tokens for each session"
    if offer.candidates[0].is_charged:
        return f"{amount}, and at most {daily_tokens:,} a day (`daily_tokens`)."
    return f"{amount}."


def _sessions_of(host: str) -> str:
    return (
        "transcripts of other agents"
        if host == "other"
        else f"{registry.get(host).title}'s sessions"
    )


@contextmanager
def _quietly() -> Iterator[None]:
    """What is odd about a transcript is said once, when it is learned from."""
    import logging  # slow, and every command loads this module

    logging.disable(logging.WARNING)
    try:
        yield
    finally:
        logging.disable(logging.NOTSET)
