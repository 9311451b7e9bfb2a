"""`annoplatform replay`"""

from pathlib import Path
from typing import Annotated

import typer

from annoplatform.cli._tables import print_json, say
from annoplatform.cli.reading import with_read_options
from annoplatform.errors import InputError
from annoplatform.formats.options import ReadOptions


@with_read_options
def replay(
    labels: Annotated[Path, typer.Argument(help="A finished label set: item, worker, label.")],
    truth: Annotated[Path, typer.Option(help="True labels, used only to score the result.")],
    budget: Annotated[float, typer.Option(help="Labels an item, on average.")],
    options: ReadOptions,
    route: Annotated[
        bool, typer.Option("--route", help="Offer uncertain items to the best workers first.")
    ] = False,
    confidence: Annotated[
        float | None,
        typer.Option(help="Stop an item at this confidence.", show_default="spend the budget"),
    ] = None,
    least: Annotated[
        int | None,
        typer.Option(help="The least labels for an item.", show_default="2, if affordable"),
    ] = None,
    most: Annotated[
        int | None, typer.Option(help="The most labels for an item.", show_default="3 × budget")
    ] = None,
    model: Annotated[str, typer.Option(help="A model for classes.")] = "auto",
    seed: Annotated[int, typer.Option(min=0)] = 0,
) -> None:
    """Replay adaptive labelling on a finished label set, and print its cost and accuracy."""
    from annoplatform.engine import Labels, policies
    from annoplatform.formats import load_labels, read_known

    loaded = load_labels(labels, options)
    if not loaded.has_workers:
        raise InputError(
            "A replay learns whom to trust, and the file names no workers. "
            "If a column does name them, say which with --worker-column.",
            field="worker",
        )
    say(*loaded.notes, err=True)
    encoded = Labels.from_arrays(loaded.items, loaded.workers, loaded.values)
    known = read_known(truth, classes=encoded.classes).labels
    result = policies.replay(
        encoded,
        known,
        budget,
        route=route,
        confidence=confidence,
        least=least,
        most=most,
        model=model,
        seed=seed,
    )
    print_json(
        {
            "labels_per_item": result.labels_per_item,
            "accuracy": result.accuracy,
            "items": len(encoded.items),
            "stopped_workers": list(result.stopped),
        }
    )
