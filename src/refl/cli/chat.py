import asyncio
import sys
from contextlib import suppress
from typing import Annotated

import typer

from refl.agent.agent import Agent
from refl.agent.conversation import Piece
from refl.api import Store
from refl.cli.printing.hits import print_hits
from refl.cli.printing.output import complain, interactive, print_changes, print_staged_total, say
from refl.cli.shared import options, stores
from refl.errors import BadInput, ReflError
from refl.text import visible_lines

_COMMANDS = ":recall WORDS, :note TEXT, :stats, :pending, :quit"


def chat(
    session: Annotated[
        str | None, typer.Option(metavar="ID", help="Go on with an earlier conversation.")
    ] = None,
    user: options.AgentUser = None,
    model: options.Model = None,
    store: options.StoreDir = None,
) -> None:
    """Talk to an agent that has your approved memory. What it learns is staged.

    Commands: `:recall WORDS`, `:note TEXT`, `:stats`, `:pending`, `:quit`.

    Its persona and goals are the approved entries of those types. Of the window (`context_tokens`),
    20% holds approved memory, 20% the answer, and 12% your notes and relevant older turns. Each
    turn is recorded at once. Lessons are staged when old turns leave the window, on `:pending`, and
    at the end. Other conversations reach the prompt only as approved memory.

    Example: `refl chat --model small`
    """
    opened, status = stores.for_writing(store), 0
    agent = Agent(
        stores.narrowed(opened), user=user, model=options.model_chain(model), session=session
    )
    if interactive():
        with suppress(ImportError):
            import readline  # noqa: F401  (gives `input` its line editing)
        say(f"Session {agent.session}. {_COMMANDS}", dim=True)
    with asyncio.Runner() as runner:
        try:
            while (line := _next_line()) not in (":quit", ":q", ":exit"):
                try:
                    runner.run(_respond(agent, opened, line))
                except ReflError as error:
                    complain(error)
                    status = 0 if interactive() else error.exit_code
                except KeyboardInterrupt:
                    say("\n(stopped)", dim=True)
        finally:
            staged = runner.run(agent.close()).staged
    if staged:
        print_changes(staged)
        print_staged_total(staged)
    raise typer.Exit(status)


def _next_line() -> str:
    try:
        return input("> " if interactive() else "").strip()
    except (EOFError, KeyboardInterrupt):
        return ":quit"


async def _respond(agent: Agent, store: Store, line: str) -> None:
    command, _, rest = line.partition(" ")
    if command == ":recall" and rest:
        if hits := await agent.recall(rest):
            print_hits(hits, rest)
        else:
            say("Nothing found.")
    elif command == ":note" and rest:
        agent.note(rest)
    elif command == ":stats":
        for key, value in agent.stats().items():
            say(f"{key.replace('_', ' '):<15}{value}")
    elif command == ":pending":
        await agent.learn()
        if changes := store.pending():
            print_changes(changes)
        else:
            say("Nothing pending.")
    elif command[:1] == ":" and command[1:].isalpha():
        raise BadInput(f"{line} is no command", f"Use {_COMMANDS}.")
    elif line:
        await _answer(agent, line)


async def _answer(agent: Agent, line: str) -> None:
    is_mid_line = False
    try:
        async for piece in agent.stream(line):
            _show(piece)
            is_mid_line = piece.kind == "text"
    except ReflError:
        if is_mid_line:
            print()
        raise


def _show(piece: Piece) -> None:
    if piece.kind == "text":
        sys.stdout.write(visible_lines(piece.text))
        sys.stdout.flush()
    else:
        print()
        if piece.kind == "revising":
            say(f"! Revising: {piece.text}", fg="yellow")
        for concern in piece.reply.concerns if piece.reply else ():
            say(f"! Unverified ({concern.kind}): {concern}", fg="yellow")
