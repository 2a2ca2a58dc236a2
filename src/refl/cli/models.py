"""Getting and trying local models."""

from typing import Annotated

import typer

from refl.cli.offer import choose
from refl.cli.options import AsJson, StoreDir
from refl.cli.output import complain, fitted, paint, print_json, say
from refl.cli.progress import progress_bars
from refl.models import choice, library
from refl.models.catalog import DEFAULT_PRESET, EMBEDDER, PRESETS, QUANTISATIONS, RERANKER
from refl.models.library import ModelFile
from refl.store import settings
from refl.store.layout import existing_store

models = typer.Typer(help="Choose, get, list and try models.", no_args_is_help=True)
models.command()(choose)


@models.command()
def pull(
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="MODEL", help="A preset, OWNER/REPO, OWNER/REPO:FILE or a .gguf."),
    ] = None,
    quantise: Annotated[
        str | None,
        typer.Option(metavar="TYPE", help=f"When converting: {', '.join(QUANTISATIONS)}."),
    ] = None,
    store: StoreDir = None,
    as_json: AsJson = False,
) -> None:
    """Download models from Hugging Face; by default the preset `small`.

    A preset (`tiny`, `small` or `strong`) brings a text model, an embedder and a reranker.
    An interrupted pull resumes.
    """
    from refl.models.pull import pull

    with progress_bars(in_bytes=True) as progress:
        pulled = pull(names or [DEFAULT_PRESET], quantise and quantise.upper(), progress)
    if as_json:
        print_json(pulled)
        return
    for model in pulled:
        _print_model(model)
    if preset := next((name for name in names or [DEFAULT_PRESET] if name in PRESETS), None):
        say(f"Next: refl config model {preset}, then refl doctor")


@models.command("list")
def list_models(store: StoreDir = None, as_json: AsJson = False) -> None:
    """List the models on this machine, and the presets."""
    installed = library.installed()
    if as_json:
        print_json(installed)
        return
    for model in installed:
        _print_model(model)
    for name, preset in PRESETS.items():
        if preset.source not in {model.source for model in installed}:
            say(f"{name:<9}not pulled: {preset.note}", dim=True)


@models.command()
def rerank(
    query: Annotated[str, typer.Argument(metavar="QUERY")],
    texts: Annotated[list[str], typer.Argument(metavar="TEXT")],
    model: Annotated[str | None, typer.Option(metavar="NAME", help="Another reranker.")] = None,
    store: StoreDir = None,
    as_json: AsJson = False,
) -> None:
    """Score how well each text answers a query. Higher is better."""
    with choice.reranker(settings.load(existing_store(store)), model) as reranker:
        result = reranker.rerank(query, texts)
    if result.query_truncated:
        complain("The query is too long, so only its end was read.")
    for place in result.split:
        complain(f"Text {place + 1} is too long, so it has the score of its best part.")
    if as_json:
        print_json([round(score, 4) for score in result.scores])
        return
    for score, text in zip(result.scores, texts, strict=True):
        print(paint(f"{score:7.3f}", fg="yellow"), fitted(text, 9), sep="  ")


def _print_model(model: ModelFile) -> None:
    roles = {EMBEDDER: "embedder", RERANKER: "reranker"} | {p.source: n for n, p in PRESETS.items()}
    role = paint(f"{roles.get(model.source, ''):<9}", bold=True)
    facts = f"{model.source:<41} {model.size / 1e6:5.0f} MB  sha256 {model.sha256[:12]}"
    print(role + paint(facts))
