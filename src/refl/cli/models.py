"""Choosing, getting and trying models."""

from typing import TYPE_CHECKING, Annotated

import typer

from refl.api import Store
from refl.cli.printing.output import complain, fitted, interactive, paint, print_json, say
from refl.cli.printing.progress import progress_bars
from refl.cli.shared import options
from refl.cli.shared.offer import offer_for_hosts
from refl.errors import BadInput
from refl.hosts import registry
from refl.models import choice, library
from refl.models.catalog import (
    DEFAULT_PRESET,
    FOR_RECALL,
    MULTILINGUAL,
    PRESETS,
    QUANTISATIONS,
)
from refl.models.library import ModelFile
from refl.store import settings
from refl.store.layout import existing_store

if TYPE_CHECKING:
    from refl.models.gpu_check import Comparison

models = typer.Typer(help="Choose, get, list and try models.", no_args_is_help=True)


@models.command()
def choose(
    host: Annotated[
        str | None, typer.Argument(metavar="HOST", help=f"{registry.listed('other')}.")
    ] = None,
    store: options.StoreDir = None,
) -> None:
    """Choose which model may read an agent's sessions, or that none may.

    It shows what is here and where the text would go, and asks.
    In a script, use `refl config HOST_reader MODEL`, or `none`; `refl config` lists the keys.
    """
    present = [each.name for each in registry.every() if each.home().is_dir()]
    hosts = [registry.named(host, "other")] if host else present or ["other"]
    if not interactive():
        key = settings.READERS[hosts[0]]
        raise BadInput(
            "This asks in a terminal", f"Here, run `refl config {key} MODEL`, or `none`."
        )
    opened = Store.open(store)
    if not choice.leaves_choice_to_hosts(opened.settings()):
        raise BadInput(
            "$REFL_MODEL, `reflection_model`, `model` or `model_reads` already decides who reads",
            "See `refl config`, and unset it to choose for each agent.",
        )
    offer_for_hosts(opened, hosts)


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
    store: options.StoreDir = None,
    as_json: options.AsJson = False,
) -> None:
    """Download models from Hugging Face; by default the preset `small`.

    A preset (`tiny`, `small` or `strong`) brings a text model, an embedder and a reranker.
    `multilingual` is an embedder for other languages. An interrupted pull resumes.

    It also takes a `.gguf` path, `OWNER/REPO:FILE`, or `OWNER/REPO` for a Llama- or BERT-type model
    in safetensors, which it converts, by default to Q8_0. It refuses a split GGUF, and a
    two-segment reranker from llama.cpp's own converter, whose scores would be wrong.

    JSON: `[{source, path, sha256, size, revision, inputs}]`, as for `models list`.
    """
    from refl.models.pull import pull  # loads requests

    names = names or [DEFAULT_PRESET]
    with progress_bars(in_bytes=True) as progress:
        pulled = pull(names, quantise.upper() if quantise else None, progress)
    if as_json:
        print_json(pulled)
        return
    for model in pulled:
        _print_model(model)
    if preset := next((name for name in names if name in PRESETS), None):
        say(f"Next: refl config model {preset}, then refl doctor")
    if MULTILINGUAL in names:
        say(f"Next: refl config embedding_model {MULTILINGUAL}")


@models.command("list")
def list_models(store: options.StoreDir = None, as_json: options.AsJson = False) -> None:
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
    store: options.StoreDir = None,
    as_json: options.AsJson = False,
) -> None:
    """Score how well each text answers a query. Higher is better.

    JSON: raw scores, in the order of the texts.
    """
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


@models.command("check-gpu")
def check_gpu(
    model: Annotated[
        str | None, typer.Option(metavar="NAME", help="Another local text model.")
    ] = None,
    store: options.StoreDir = None,
    as_json: options.AsJson = False,
) -> None:
    """Run each model on the GPU and on the CPU: known answers, layers offloaded and speed.

    Exits 1 if there is no GPU, or if it fails or gives other results than the CPU.
    """
    from refl.models import gpu_check  # loads jsonschema

    values = settings.load(existing_store(store))
    gpus = [f"{gpu.name} ({gpu.description})" for gpu in gpu_check.gpus(values)]
    comparisons = []
    for comparison in gpu_check.compare_all(values, model):
        comparisons.append(comparison)
        if not as_json:
            _print_comparison(comparison)
    passed = bool(gpus) and not any(each.problems for each in comparisons)
    if as_json:
        print_json({"ok": passed, "gpus": gpus, "models": comparisons})
    elif gpus:
        say(f"{', '.join(gpus)} {'passed' if passed else 'did not pass'}.")
    else:
        say("llama.cpp finds no GPU, so only the CPU was checked. See `refl doctor`.")
    if not passed:
        raise typer.Exit(1)


def _print_comparison(comparison: "Comparison") -> None:
    say(f"{comparison.kind}: {comparison.model}", bold=True)
    cpu = comparison.trials.get("cpu")
    for trial in comparison.trials.values():
        say(f"  {trial.placement}: gave the known answer")
        for unit, rate in trial.speeds.items():
            ratio = f", {rate / cpu.speeds[unit]:.1f} x the CPU" if cpu and trial is not cpu else ""
            say(f"  {rate:10.1f} {unit}{ratio}")
    if comparison.difference is not None:
        say(f"  The two results differ by at most {comparison.difference:.3f}.")
    for problem in comparison.problems:
        say(f"  {problem}", fg="red")


def _print_model(model: ModelFile) -> None:
    roles = FOR_RECALL | {p.source: n for n, p in PRESETS.items()}
    role = paint(f"{roles.get(model.source, ''):<9}", bold=True)
    facts = f"{model.source:<41} {model.size / 1e6:5.0f} MB  sha256 {model.sha256[:12]}"
    print(role + paint(facts))
