"""Ratings, numbers, tagged tokens and texts: simulated crowds, real sets, and their measures."""

import re
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from rapidfuzz.distance import Levenshtein

from annoplatform.engine import Labels

SCALAR_SETS = ("anger", "disgust", "fear", "joy", "wordsim")
N_WORKERS = 30


class Case(NamedTuple):
    labels: Labels
    truth: np.ndarray  # aligned with `labels.items`; NaN where a real set has none
    item_data: dict[str, Any] | None = None
    planted: dict[str, np.ndarray] | None = None  # a simulated crowd's parameters


def _design(rng: np.random.Generator, n_items: int, per_item: int = 5) -> tuple[Any, Any]:
    workers = rng.random((n_items, N_WORKERS)).argsort(axis=1)[:, :per_item]
    return np.arange(n_items).repeat(per_item), workers.ravel()


def simulate_ratings(n_items: int, spammers: int = 0, seed: int = 0) -> Case:
    """Ratings from 1 to 5. Here and below, the spammers are the first workers."""
    rng = np.random.default_rng(seed)
    item, worker = _design(rng, n_items)
    truth, cuts = rng.integers(1, 6, n_items), np.array([1.5, 2.3, 3.7, 4.5])
    bias, noise = rng.permutation(np.linspace(-0.6, 0.6, N_WORKERS)), rng.uniform(0.3, 1, N_WORKERS)
    given = 1 + np.searchsorted(cuts, rng.normal(truth[item] + bias[worker], noise[worker]))
    given = np.where(worker < spammers, rng.integers(1, 6, len(item)), given)
    planted = {"bias": bias, "noise": noise, "cuts": cuts}
    return Case(Labels.from_arrays(item, worker, given), truth, None, planted)


def simulate_numbers(n_items: int, spammers: int = 0, seed: int = 0) -> Case:
    rng = np.random.default_rng(seed)
    item, worker = _design(rng, n_items)
    truth, bias = rng.normal(50, 15, n_items), rng.normal(0, 5, N_WORKERS)
    bias[spammers:] -= bias[spammers:].mean()
    noise = rng.uniform(4, 14, N_WORKERS)
    given = rng.normal(truth[item] + bias[worker], noise[worker])
    given = np.where(worker < spammers, rng.uniform(0, 100, len(item)), given)
    labels = Labels.from_arrays(item, worker, given.round().astype(int))
    return Case(labels, truth, None, {"bias": bias, "noise": noise})


def simulate_tokens(n_tokens: int, spammers: int = 0, seed: int = 0, length: int = 50) -> Case:
    """Yes on about 2% of tokens, in runs. A spammer marks nothing."""
    rng = np.random.default_rng(seed)
    sequence, position = np.divmod(np.arange(n_tokens), length)
    begins = rng.random(n_tokens) < 0.013
    truth = begins | (np.roll(begins, 1) & (position > 0) & (rng.random(n_tokens) < 0.6))
    item = np.arange(n_tokens).repeat(5)
    worker = _design(rng, sequence[-1] + 1)[1].reshape(-1, 5)[sequence].ravel()
    sensitivity = rng.uniform(0.55, 0.95, N_WORKERS)
    specificity = rng.uniform(0.98, 0.999, N_WORKERS)
    chance = np.where(truth[item], sensitivity[worker], 1 - specificity[worker])
    given = (rng.random(len(item)) < chance) & (worker >= spammers)
    labels = Labels.from_arrays(item, worker, given.astype(int))
    planted = {"sensitivity": sensitivity, "specificity": specificity}
    return Case(labels, truth.astype(int), {"sequence": sequence, "position": position}, planted)


def simulate_texts(n_items: int, spammers: int = 0, seed: int = 0, words: int = 1) -> Case:
    """Prefilled texts in which half of the words need mending. A spammer mends none."""
    rng = np.random.default_rng(seed)
    item, worker = _design(rng, n_items)
    truth = 10 * rng.integers(1, 5000, (n_items, words))
    prefill = truth + (rng.random(truth.shape) < 0.5)
    skill, keeping = rng.uniform(0.6, 0.98, N_WORKERS), rng.uniform(0, 0.5, N_WORKERS)
    keeping[:spammers] = 1
    slip, habit = rng.random((2, len(item), words))
    given = truth[item] + (slip > skill[worker, None]) * rng.integers(2, 10, slip.shape)
    given = np.where(habit < keeping[worker, None], prefill[item], given)

    def written(table: np.ndarray) -> np.ndarray:
        return np.array([" ".join(f"w{word}" for word in row) for row in table.tolist()], object)

    accuracy = keeping / 2 + (1 - keeping) * skill
    labels = Labels.from_arrays(item, worker, written(given))
    planted = {"keeping": keeping, "accuracy": accuracy}
    return Case(labels, written(truth), {"prefill": written(prefill)}, planted)


def read_labels(folder: Path) -> pd.DataFrame:
    if (folder / "toloka.tsv").exists():
        return _read(folder / "toloka.tsv", "\t").set_axis(["item", "label", "worker"], axis=1)
    return _read(folder / "labels.csv")


def read_case(folder: Path, frame: pd.DataFrame | None = None) -> Case:
    """A real set, with `frame` in place of its own labels if given."""
    labels = Labels.from_frame(read_labels(folder) if frame is None else frame)
    truth = _read(folder / "truth.csv").set_index("item")["label"].reindex(labels.items)
    item_data = None
    if (folder / "items.csv").exists():
        table = _read(folder / "items.csv").set_index("item").reindex(labels.items)
        item_data = {name: table[name].to_numpy() for name in table}
    return Case(labels, truth.to_numpy(), item_data)


def _read(path: Path, separator: str = ",") -> pd.DataFrame:
    return pd.read_csv(path, sep=separator, dtype=str, keep_default_na=False)


def with_random_workers(frame: pd.DataFrame, per_item: int = 5) -> pd.DataFrame:
    """Add simulated workers who each answer 20 items at random."""
    items = np.tile(frame["item"].unique(), per_item)
    values = np.random.default_rng(0).uniform(0, frame["label"].astype(float).max(), len(items))
    workers = [f"random{row // 20}" for row in range(len(items))]
    extra = pd.DataFrame({"item": items, "worker": workers, "label": values.astype(str)})
    return pd.concat([frame, extra])


def plain_mean(labels: Labels) -> np.ndarray:
    values = np.array(labels.classes, float)[labels.label_index]
    return np.bincount(labels.item_index, values) / labels.per_item


def spans(tags: np.ndarray, sequence: np.ndarray) -> set[tuple[int, int, str]]:
    """(start, end, type) of BIO tags in reading order. A stray I- begins a span, as in CoNLL."""
    found: list[list[Any]] = []
    for at, tag in enumerate(tags):
        if tag == "O":
            continue
        if (
            tag[0] == "I"
            and at
            and sequence[at] == sequence[at - 1]
            and tags[at - 1][1:] == tag[1:]
        ):
            found[-1][1] = at + 1
        else:
            found.append([at, at + 1, tag[2:]])
    return {(start, end, name) for start, end, name in found}


def span_f1(tags: np.ndarray, case: Case) -> float:
    found, true = (spans(one, case.item_data["sequence"]) for one in (tags, case.truth))
    return 2 * len(found & true) / (len(found) + len(true))


def bare_words(text: str) -> list[str]:
    return re.sub(r"[^\w\s']", "", text.lower()).split()


def word_error_rate(texts: np.ndarray, truth: np.ndarray) -> float:
    """The mean over recordings, in lower case and without punctuation."""
    pairs = [(bare_words(text), bare_words(true)) for text, true in zip(texts, truth, strict=True)]
    return float(np.mean([Levenshtein.distance(text, true) / len(true) for text, true in pairs]))


def most_frequent_accuracy(frame: pd.DataFrame, truth: pd.Series) -> float:
    """The accuracy of each item's most frequent answer, where a tie earns its share."""
    counts = frame[frame["item"].isin(truth.index)].value_counts(["item", "label"]).reset_index()
    top = counts[counts["count"] == counts.groupby("item")["count"].transform("max")]
    return float((top["label"] == top["item"].map(truth)).groupby(top["item"]).mean().mean())
