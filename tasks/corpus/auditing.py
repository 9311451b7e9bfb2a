"""Auditing the texts that workers wrote, or a column of the texts that they labelled."""

from collections.abc import Iterator
from typing import Any

from annoplatform.analysis.identity_terms import parse_terms
from tasks.corpus.results import all_texts
from tasks.db.validation import between
from tasks.models import Analysis, Project
from tasks.projects import class_history

MIN_COUNT = between(1, 10**9)
LONGEST_TERMS = 20_000
_MOST_AUTHORS = 50


def audit_texts(analysis: Analysis) -> dict[str, Any]:
    """Options: the columns `text`, `label`, `author` and `prompt`; `terms`; `min_count`."""
    from annoplatform.analysis.audit import audit

    project, options = analysis.project, analysis.options
    writing = project.task.verified
    found = _written(project, options) if writing else _labelled(project, options)
    rows = [row for row in found if row[0].strip() and row[1].strip()]
    texts, labels, authors, prompts = ([row[at] for row in rows] for at in range(4))
    result = audit(
        texts,
        labels,
        authors=authors if any(authors) else None,
        prompts=prompts if any(prompts) else None,
        identity_terms=parse_terms(options["terms"]),
        min_count=options["min_count"],
    ).as_dict()
    # Lists, since Postgres does not keep the order of an object's keys.
    for key in ("give_away_words", "length_by_label", "identity_associations"):
        result[key] = list(result[key].items())
    del result["repeats_by_author"][_MOST_AUTHORS:]
    return result | {"has_authors": any(authors)}


def _written(project: Project, options: dict[str, Any]) -> Iterator[tuple[str, str, str, str]]:
    for written in all_texts(project):
        label = written.row.get(options["label"], "") if options["label"] else written.field
        prompt = " ".join(written.row.get(column, "") for column in project.shown_columns)
        yield written.text, label, written.author, prompt


def _labelled(project: Project, options: dict[str, Any]) -> Iterator[tuple[str, str, str, str]]:
    """Without a label column, the label is the project's own."""
    items = project.items.current().order_by("pk")
    for row, estimate in class_history.values(project, items, "data", "score__label"):
        text, label, author, prompt = (
            row.get(options.get(role), "") for role in ("text", "label", "author", "prompt")
        )
        yield text, label if options["label"] else estimate or "", author, prompt
