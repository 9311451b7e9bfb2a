"""Each specialised model on real crowds, beside a simple baseline, also where it loses.

python benchmarks/models.py DATA [--only MODEL]

DATA holds the folders categorical, dentists, ner, rte, scalar, speech and stems.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import class_data
import numpy as np
import pandas as pd
import quality
import scale_rows
from scale_rows import Row

from annoplatform.engine import Fit, Labels, fit
from annoplatform.engine.derived import check_fit
from annoplatform.engine.encoding import locate


class RealSet(NamedTuple):
    labels: Labels
    items: np.ndarray  # those with a truth
    truth: np.ndarray
    columns: dict[str, Any]

    def score(self, result: Fit) -> quality.Score:
        return quality.score(result.posterior[self.items], self.truth)

    def accuracy(self, model: str, **options: Any) -> float:
        return self.score(fit(self.labels, model, **options)).accuracy


def read(folder: Path, *columns: str) -> RealSet:
    _, labels, items, truth = quality.load(folder)
    if not columns:
        return RealSet(labels, items, truth, {})
    table = pd.read_csv(folder / "items.csv")
    table = table.iloc[np.argsort(locate(labels.items, table.iloc[:, 0]))]
    return RealSet(labels, items, truth, {name: table[name].to_numpy() for name in columns})


def standard_sets(data: Path, model: str, most_classes: int = 100) -> Iterator[Row]:
    """The mean over the standard sets, and the one on which the model does worst."""
    sets = {folder.name: read(folder) for folder in sorted((data / "categorical").iterdir())}
    sets = {name: one for name, one in sets.items() if len(one.labels.classes) <= most_classes}
    names = (model, "dawid-skene")
    scores = np.array(
        [[one.score(fit(one.labels, m, sample=False))[:2] for m in names] for one in sets.values()]
    )
    for place, measure in enumerate(("accuracy", "log loss ↓")):
        ours, theirs = scores[..., place].mean(axis=0)
        yield model, f"mean of {len(sets)} sets", measure, ours, "dawid-skene", theirs
    worst = np.argmin(scores[:, 0, 0] - scores[:, 1, 0])
    ours, theirs = scores[worst, :, 0]
    yield model, f"{list(sets)[worst]}, its worst", "accuracy", ours, "dawid-skene", theirs


def spam_mixture(data: Path) -> Iterator[Row]:
    rte = read(data / "rte")
    yield (
        "spam-mixture",
        "rte",
        "accuracy",
        rte.accuracy("spam-mixture"),
        "vote",
        rte.accuracy("vote"),
    )
    yield from standard_sets(data, "spam-mixture")


def easy_items(data: Path) -> Iterator[Row]:
    labels = Labels.from_frame(pd.read_csv(data / "dentists" / "labels.csv"))
    checks = (
        check_fit(fit(labels, model, sample=False)) for model in ("easy-items", "dawid-skene")
    )
    ours, theirs = (sum(cell.inside for cell in check.by_count) for check in checks)
    yield (
        "easy-items",
        "dentists",
        "counts inside their intervals, of 6",
        ours,
        "dawid-skene",
        theirs,
    )
    yield from standard_sets(data, "easy-items")


def item_response(data: Path) -> Iterator[Row]:
    yield from standard_sets(data, "item-response", most_classes=2)


def multilevel(data: Path) -> Iterator[Row]:
    """Each of RTE's seven tasks in turn is the new project: 50 items, with three labels each."""
    rte, scores = read(data / "rte", "task"), []
    task, truth = rte.columns["task"], rte.truth[np.argsort(rte.items)]
    for seed, name in enumerate(np.unique(task).repeat(3)):
        new = np.random.default_rng(seed).permutation(np.flatnonzero(task == name))[:50]
        per_item = np.where(task == name, 0, rte.labels.per_item)
        per_item[new] = 3
        labels = class_data.thinned(rte.labels, per_item, seed)
        alone = labels.select(task[labels.item_index] == name)
        fits = (
            fit(labels, "multilevel", item_data={"corpus": task}),
            fit(alone, "hierarchical", sample=False),
            fit(alone, "auto"),
        )
        scores.append([quality.score(one.posterior[new], truth[new]).accuracy for one in fits])
    ours, *others = np.mean(scores, axis=0)
    for baseline, theirs in zip(("hierarchical, alone", "auto, alone"), others, strict=True):
        yield "multilevel", "50 items of one rte task", "accuracy", ours, baseline, theirs


def covariates(data: Path) -> Iterator[Row]:
    for name, column in (("ner", "capitalised"), ("rte", "task")):
        real = read(data / name, column)
        ours = real.accuracy("covariates", item_data=real.columns, sample=False)
        theirs = real.accuracy("dawid-skene")
        yield "covariates", f"{name}, by `{column}`", "accuracy", ours, "dawid-skene", theirs


def with_classifier(data: Path) -> Iterator[Row]:
    web = read(data / "categorical" / "web")
    noise = class_data.texts(np.zeros(len(web.labels.items), int), telling=0)
    sets = {
        "ner with `capitalised`": read(data / "ner", "capitalised"),
        "rte with its text": read(data / "rte", "text", "hypothesis"),
        "web with random words": web._replace(columns={"text": noise}),
    }
    for name, whole in sets.items():
        for per_item in (1, 2):
            real = whole._replace(labels=class_data.thinned(whole.labels, per_item))
            ours = real.accuracy("with-classifier", item_data=real.columns)
            where = f"{name}, {per_item} an item"
            for baseline in ("dawid-skene", "vote") if per_item == 1 else ("dawid-skene",):
                yield "with-classifier", where, "accuracy", ours, baseline, real.accuracy(baseline)


SOURCES = {
    "spam-mixture": spam_mixture,
    "easy-items": easy_items,
    "item-response": item_response,
    "multilevel": multilevel,
    "covariates": covariates,
    "with-classifier": with_classifier,
    "other-scales": scale_rows.quality_rows,
}


def shown(value: float) -> str:
    return str(value) if isinstance(value, int) else f"{value:.{4 if value < 0.1 else 3}f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", choices=SOURCES, action="append")
    arguments = parser.parse_args()
    print(
        "| model | data | measure | value | baseline | its value | |\n|---|---|---|--:|---|--:|---|"
    )
    for source in arguments.only or SOURCES:
        for model, where, measure, ours, baseline, theirs in SOURCES[source](arguments.data):
            wins = (ours < theirs) == measure.endswith("↓")
            verdict = "ties" if shown(ours) == shown(theirs) else "wins" if wins else "**loses**"
            cells = f"`{model}`", where, measure, shown(ours), baseline, shown(theirs), verdict
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
