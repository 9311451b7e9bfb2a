"""Accuracy and calibration on real crowds, with no gold, beside the vote and crowd-kit.

python benchmarks/quality.py DATA [--leave-one-out] [--no-peer]

DATA has a folder `categorical/` of sets, each with labels.csv and truth.csv. `--leave-one-out`
also scores each set with a blend whose constants were chosen on the other sets alone.
"""

import argparse
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import optimize, special

from annoplatform.engine import Labels, fit
from annoplatform.engine.arrays import Floats, Ints, row_max
from annoplatform.engine.calibration import Blend, Views, blend_views
from annoplatform.engine.encoding import locate
from annoplatform.engine.models import auto

SURE = 0.95


class Case(NamedTuple):
    frame: pd.DataFrame
    labels: Labels
    items: Ints  # those with a truth
    truth: Ints


class Score(NamedTuple):
    accuracy: float
    log_loss: float
    calibration_error: float
    sure_share: float
    sure_accuracy: float


def load(folder: Path, first: int | None = None) -> Case:
    """A set, or the first few labels of each of its items."""
    frame = pd.read_csv(folder / "labels.csv").drop_duplicates(["item", "worker"])
    truth = pd.read_csv(folder / "truth.csv")
    classes = sorted(frame["label"].unique())
    frame = frame.groupby("item").head(first) if first else frame
    labels = Labels.from_frame(frame, classes=classes)
    items = locate(labels.items, truth["item"])
    return Case(frame, labels, items, np.searchsorted(classes, truth["label"]))


def log_loss(posterior: Floats, truth: Ints) -> float:
    return float(-np.log(np.maximum(posterior[np.arange(len(truth)), truth], 1e-6)).mean())


def score(posterior: Floats, truth: Ints) -> Score:
    """A tie earns its share. The calibration error is the top class's, in ten equal bins."""
    top = row_max(posterior)
    tied = posterior >= top[:, None] - 1e-9
    credit = tied[np.arange(len(truth)), truth] / tied.sum(axis=1)
    gaps = np.bincount(np.minimum(top * 10, 9).astype(int), credit - top)
    sure = top >= SURE
    right = credit[sure].mean() if sure.any() else np.nan
    error = np.abs(gaps).sum() / len(truth)
    return Score(credit.mean(), log_loss(posterior, truth), error, sure.mean(), right)


def ours(model: str) -> Callable[[Case], Floats]:
    return lambda case: fit(case.labels, model, sample=False).posterior[case.items]


def crowd_kit(case: Case) -> Floats:
    from crowdkit.aggregation import DawidSkene

    table = DawidSkene(n_iter=100).fit_predict_proba(case.frame.rename(columns={"item": "task"}))
    classes = [int(name) for name in case.labels.classes]
    return table.reindex(case.labels.items[case.items], columns=classes, fill_value=0).to_numpy()


def views_of(case: Case) -> tuple[Views, Ints]:
    return auto.views(case.labels, fit(case.labels).parameters).of(case.items), case.truth


def choose_blend(sets: Sequence[Sequence[tuple[Views, Ints]]]) -> Blend:
    """The least log loss that leaves over half of the items sure, from a neutral start.

    Each set comes whole, and then cut to its first few labels, as a young project would be.
    """

    def loss(logs: Floats) -> float:
        blend = Blend(*np.exp(logs))
        total, sure = 0.0, 0.0
        for (views, truth), *young in sets:
            posterior = blend_views(views, blend)
            total += log_loss(posterior, truth)
            total += sum(0.05 * log_loss(blend_views(v, blend), t) for v, t in young)
            sure += special.expit((row_max(posterior) - SURE) / 0.004).mean()
        return total / len(sets) + 20 * max(0, 0.52 - sure / len(sets)) ** 2

    start = np.log([0.2, 2.0, 1.0, 0.05])
    found = optimize.minimize(loss, start, method="SLSQP", bounds=[(-6, 2)] * 4, tol=1e-5)
    return Blend(*np.exp(found.x).tolist())


def leave_one_out(folders: Sequence[Path]) -> list[tuple[Score, Score]]:
    sets = [[views_of(load(folder, first)) for first in (None, 3, 1)] for folder in folders]
    print(f"Chosen on all sets: {choose_blend(sets)}\n")
    scores = []
    for place, (whole, young, _) in enumerate(sets):
        blend = choose_blend(sets[:place] + sets[place + 1 :])
        full, few = (score(blend_views(views, blend), truth) for views, truth in (whole, young))
        scores.append((full, few))
    return scores


def print_tables(results: dict[str, list[tuple[Score, Score]]], names: Sequence[str]) -> None:
    print("| | accuracy | log loss | calibration error | items at ≥ 95% | right, of those ", end="")
    print("| accuracy on 3 labels |\n" + "|---" * 7 + "|")
    for method, scores in results.items():
        full, few = (Score(*row) for row in np.nanmean(scores, axis=0))
        print(
            f"| {method} | {full.accuracy:.4f} | {full.log_loss:.3f} | {full.calibration_error:.4f}"
            f" | {full.sure_share:.1%} | {full.sure_accuracy:.1%} | {few.accuracy:.4f} |"
        )
    print("\n| accuracy | " + " | ".join(results) + " |\n" + "|---" * (len(results) + 1) + "|")
    for name, *scores in zip(names, *results.values(), strict=True):
        print(f"| {name} | " + " | ".join(f"{full.accuracy:.3f}" for full, _ in scores) + " |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--leave-one-out", action="store_true")
    parser.add_argument("--no-peer", action="store_true")
    options = parser.parse_args()
    folders = sorted(path.parent for path in options.data.glob("categorical/*/labels.csv"))
    if not folders:
        parser.error(f"no sets under {options.data / 'categorical'}")
    cases = [(load(folder), load(folder, 3)) for folder in folders]
    methods = {} if options.no_peer else {"crowd-kit": crowd_kit}
    methods |= {f"`{m}`": ours(m) for m in ("vote", "dawid-skene", "hierarchical", "auto")}
    results = {
        name: [(score(run(a), a.truth), score(run(b), b.truth)) for a, b in cases]
        for name, run in methods.items()
    }
    if options.leave_one_out:
        results["`auto`, each set left out"] = leave_one_out(folders)
    print_tables(results, [folder.name for folder in folders])


if __name__ == "__main__":
    main()
