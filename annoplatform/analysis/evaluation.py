"""Scoring a system against hard or uncertain truth."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from annoplatform.analysis.corpus import Corpus, Floats, Ints
from annoplatform.analysis.estimates import Estimate, around, proportion
from annoplatform.analysis.matching import Matched, match
from annoplatform.analysis.metrics import Tallies
from annoplatform.analysis.resampling import draw_mean, draw_tallies
from annoplatform.errors import InputError

SMALLEST_PROBABILITY = 1e-6


@dataclass(frozen=True)
class ClassScores:
    precision: float
    recall: float
    f1: float
    f_beta: float
    support: int


@dataclass(frozen=True)
class Evaluation:
    """A system's scores. Those named `expected_` average over the posterior of the truth.

    The others take each item's label as true, and their intervals cover the luck of which items
    were tested. The intervals of expected scores cover doubt about these items' truth.
    """

    items: int
    unanswered: int
    classes: list[str]
    beta: float
    accuracy: float
    macro_precision: float
    macro_recall: float
    macro_f1: float
    macro_f_beta: float
    micro_precision: float
    micro_recall: float
    micro_f1: float
    micro_f_beta: float
    per_class: dict[str, ClassScores]
    confusion: list[list[int]]  # true class by predicted class
    intervals: dict[str, Estimate]
    warnings: list[str]
    log_loss: float | None = None
    expected_accuracy: float | None = None
    expected_macro_f1: float | None = None
    expected_log_loss: float | None = None

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "Evaluation":
        per_class = {name: ClassScores(**stored["per_class"][name]) for name in stored["classes"]}
        intervals = {name: Estimate(**bounds) for name, bounds in stored["intervals"].items()}
        return cls(**stored | {"per_class": per_class, "intervals": intervals})

    def headline(self) -> list[tuple[str, float, Estimate | None]]:
        """The main scores that are defined: a name, a value and any interval."""
        names = ("accuracy", "macro_f1", "log_loss")
        return [
            (name.replace("_", " ").replace("f1", "F1"), value, self.intervals.get(name))
            for name in (*names, *(f"expected_{name}" for name in names))
            if (value := getattr(self, name)) is not None
        ]

    def rows(self) -> list[tuple[str, ClassScores]]:
        """The scores of each class, then their macro and micro averages."""
        macro = self.macro_precision, self.macro_recall, self.macro_f1, self.macro_f_beta
        micro = self.micro_precision, self.micro_recall, self.micro_f1, self.micro_f_beta
        return [
            *self.per_class.items(),
            ("macro average", ClassScores(*macro, self.items)),
            ("micro average", ClassScores(*micro, self.items)),
        ]


def evaluate(
    predictions: Corpus,
    truth: Corpus,
    *,
    beta: float = 1.0,
    missing_is_wrong: bool = False,
    seed: int = 0,
) -> Evaluation:
    """Score the items that have both a prediction and a truth.

    `beta` above 1 favours recall. With `missing_is_wrong`, items without a prediction count too.
    """
    matched = match([predictions], truth, missing_is_wrong=missing_is_wrong)
    return score_system(matched, 0, beta, np.random.default_rng(seed))


def score_system(
    matched: Matched, system: int, beta: float, rng: np.random.Generator
) -> Evaluation:
    if not 0 < beta < 1e6:
        raise InputError(f"Beta must be a positive number, not {beta:g}.", field="beta")
    truth, answers = matched.truth, matched.answers[:, system]
    size = len(truth.classes)
    cells = np.bincount(truth.label_index * (size + 1) + answers, minlength=size * (size + 1))
    confusion = cells.reshape(size, size + 1)
    tallies = Tallies.of(confusion.astype(float))
    intervals = _intervals_over_items(truth, answers, tallies, rng)
    if truth.probabilities is not None:
        intervals |= _intervals_over_truth(truth, answers, tallies, rng)
    scores = _averages(tallies, beta)
    if (probabilities := matched.probabilities[system]) is not None:
        losses = -np.log(probabilities.clip(SMALLEST_PROBABILITY, 1))
        scores["log_loss"] = float(losses[np.arange(len(truth)), truth.label_index].mean())
        if (posterior := truth.probabilities) is not None:
            expected = (posterior * losses).sum(axis=1).mean()
            intervals["expected_log_loss"] = around(expected, draw_mean(posterior, losses, rng))
    return Evaluation(
        items=len(truth),
        unanswered=int(confusion[:, -1].sum()),
        classes=list(truth.classes),
        beta=beta,
        per_class=dict(zip(truth.classes, _class_scores(tallies, beta), strict=True)),
        confusion=confusion[:, :-1].tolist(),
        intervals=intervals,
        warnings=matched.warnings,
        **scores,
        **{name: estimate.mean for name, estimate in intervals.items()},
    )


def classes_in_use(tallies: Tallies) -> Ints:
    """The classes that a macro average covers: those that are true or predicted somewhere."""
    return np.flatnonzero(tallies.actual + tallies.predicted)


def macro_f1(tallies: Tallies, classes: Ints) -> Floats:
    return tallies.f_score()[..., classes].mean(axis=-1)


def _averages(tallies: Tallies, beta: float) -> dict[str, float]:
    used, pooled = classes_in_use(tallies), tallies.pooled()
    return {
        "macro_precision": float(tallies.precision()[used].mean()),
        "macro_recall": float(tallies.recall()[used].mean()),
        "macro_f_beta": float(tallies.f_score(beta)[used].mean()),
        "micro_precision": float(pooled.precision()),
        "micro_recall": float(pooled.recall()),
        "micro_f1": float(pooled.f_score()),
        "micro_f_beta": float(pooled.f_score(beta)),
    }


def _class_scores(tallies: Tallies, beta: float) -> list[ClassScores]:
    columns = (tallies.precision(), tallies.recall(), tallies.f_score(), tallies.f_score(beta))
    return [
        ClassScores(float(precision), float(recall), float(f1), float(f_beta), int(support))
        for precision, recall, f1, f_beta, support in zip(*columns, tallies.actual, strict=True)
    ]


def _intervals_over_items(
    truth: Corpus, answers: Ints, tallies: Tallies, rng: np.random.Generator
) -> dict[str, Estimate]:
    hard = Corpus(truth.items, truth.classes, truth.label_index)
    (drawn,) = draw_tallies(hard, answers[:, None], rng, new_items=True)
    used = classes_in_use(tallies)
    return {
        "accuracy": proportion(int(tallies.correct.sum()), len(truth)),
        "macro_f1": around(float(macro_f1(tallies, used)), macro_f1(drawn, used)),
    }


def _intervals_over_truth(
    truth: Corpus, answers: Ints, tallies: Tallies, rng: np.random.Generator
) -> dict[str, Estimate]:
    (drawn,) = draw_tallies(truth, answers[:, None], rng, new_items=False)
    f1_draws = macro_f1(drawn, classes_in_use(tallies))
    return {
        "expected_accuracy": around(expected_accuracy(truth, answers), drawn.accuracy()),
        "expected_macro_f1": around(f1_draws.mean(), f1_draws),
    }


def expected_accuracy(truth: Corpus, answers: Ints) -> float:
    if truth.probabilities is None:
        return float((answers == truth.label_index).mean())
    answered = np.flatnonzero(answers < len(truth.classes))
    return float(truth.probabilities[answered, answers[answered]].sum() / len(truth))
