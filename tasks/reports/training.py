"""A project's corpus as one table for training: soft labels, splits, folds and drawn labellings."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from annoplatform.analysis import draw_corpora, folds, split
from annoplatform.errors import InputError
from annoplatform.kinds.unit_labels import labels_whole_items, unit_titles
from tasks.models import Project
from tasks.reports import written_texts
from tasks.reports.corpus import all_texts, scored_items, soft_corpus

Table = tuple[list[str], Iterator[Sequence[Any]]]

# Ways to group a writing project's texts. A column's name never starts with a space.
BY_AUTHOR, BY_PROMPT = " author", " prompt"
_MOST_DRAWN_LABELS = 20_000_000


@dataclass(frozen=True)
class Division:
    shares: Mapping[str, float]
    folds: int = 5
    group: str = ""
    seed: int = 0

    def apply(self, strata: list[str], groups: list[str]) -> list[tuple[str, int]]:
        """Each row's part, and its fold."""
        if not strata:
            raise InputError("There are no labels yet.")
        together = groups if self.group else None
        parts = split(strata, self.shares, groups=together, seed=self.seed)
        numbers = folds(strata, self.folds, groups=together, seed=self.seed)
        return list(zip(parts.tolist(), numbers.tolist(), strict=True))


def training_table(project: Project, division: Division, draws: int = 0) -> Table:
    """A row for each unit. All that can be refused is refused before the first row."""
    if project.kind == "writing":
        return _written_table(project, division)
    task, items = project.task, list(scored_items(project))
    whole = labels_whole_items(task)
    places = division.apply(
        [item.estimates[0].label if whole else "" for item in items],
        [item.row.get(division.group, "") for item in items],
    )
    units = dict(enumerate(unit for item in items for unit in item.estimates))
    names, numbers = ["sd"] if task.model == "scalar" else [], None
    if task.classes:
        names, numbers = _soft_columns(project, units, draws, division.seed)

    def rows() -> Iterator[Sequence[Any]]:
        for item, place in zip(items, places, strict=True):
            cells = [item.row.get(column, "") for column in project.columns]
            titles = zip(task.units(item.row), unit_titles(task, item.row), strict=True)
            for (unit, (_, title)), estimate in zip(titles, item.estimates, strict=False):
                named = [] if whole else [unit, title] if project.kind == "tokens" else [unit]
                soft = next(numbers) if numbers else [estimate.sd] * len(names)
                flags = [item.gold, item.ruling, *place]
                yield [
                    item.name,
                    *named,
                    estimate.label,
                    estimate.confidence,
                    *soft,
                    *flags,
                    *cells,
                ]

    unit_names = [] if whole else ["unit", "token"] if project.kind == "tokens" else ["unit"]
    own = ["item", *unit_names, "label", "confidence", *names, "is_gold", "ruling", "split", "fold"]
    return _header(own, project), rows()


def _soft_columns(
    project: Project, units: dict[int, Any], draws: int, seed: int
) -> tuple[list[str], Iterator[list[Any]]]:
    if draws * len(units) > _MOST_DRAWN_LABELS:
        most = _MOST_DRAWN_LABELS // len(units)
        raise InputError(f"A corpus of this size allows {most} draws in one file.", field="draws")
    corpus = soft_corpus(project.task, units)
    if corpus.probabilities is None:
        return [], ([] for _ in units)
    drawn = draw_corpora(corpus, draws, seed=seed).T if draws else None
    names = [f"p_{name}" for name in corpus.classes] + [f"draw_{n + 1}" for n in range(draws)]
    return names, (
        chances.round(6).tolist() + ([] if drawn is None else drawn[row].tolist())
        for row, chances in enumerate(corpus.probabilities)
    )


def _written_table(project: Project, division: Division) -> Table:
    texts = list(all_texts(project))
    groups = [
        {BY_AUTHOR: text.author, BY_PROMPT: text.item, **text.row}.get(division.group, "")
        for text in texts
    ]
    places = division.apply([text.field for text in texts], groups)
    judged = written_texts.texts(project).values_list("answer", "field", "verdict")
    verdicts = {(answer, field): verdict for answer, field, verdict in judged}
    rows = (
        [text.item, text.author, text.field, text.text]
        + [verdicts.get((text.answer, text.field), "waiting"), text.ruling, *place]
        + [text.row.get(column, "") for column in project.columns]
        for text, place in zip(texts, places, strict=True)
    )
    own = ["item", "author", "label", "text", "verdict", "ruling", "split", "fold"]
    return _header(own, project), rows


def _header(own: list[str], project: Project) -> list[str]:
    """The items' own columns come last, renamed where they would clash."""
    header = list(own)
    for column in project.columns:
        while column in header or column.lower().startswith("p_"):
            column = f"input_{column}"
        header.append(column)
    return header
