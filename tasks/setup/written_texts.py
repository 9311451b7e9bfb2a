"""A writing project's texts, with the judges' verdicts and the signals about each."""

from collections.abc import Iterator
from typing import Any

from django.db.models import Case, Count, Exists, F, OuterRef, Q, QuerySet, Value, When

from tasks.models import Item, Project

SURE_ENOUGH = 0.8
VERDICTS = ("verified", "failed", "waiting")
FLAGGED = Q(repeated=True) | Q(repeats_prompt=True) | Q(pasted__gt=0)


def texts(project: Project, *, of_withdrawn: bool = False) -> QuerySet[Any]:
    """Each has `verdict`, and `repeated` if an earlier text of the project has the same words.

    `of_withdrawn` adds those whose prompt is withdrawn.
    """
    answers = project.answers.that_count(project, of_withdrawn=of_withdrawn)
    task = project.verified_task
    wanted = Case(
        *(When(field=name, then=Value(task.verdict_wanted(name))) for name in task.fields)
    )
    judged = Item.is_finished("item__") & Q(item__score__revision__gte=F("item__revision"))
    passed = Q(item__score__label=wanted, item__score__confidence__gte=SURE_ENOUGH)
    earlier = project.texts.filter(fingerprint=OuterRef("fingerprint"), pk__lt=OuterRef("pk"))
    return (
        project.texts.filter(Item.is_current("item__"), answer__in=answers)
        .annotate(
            repeated=Exists(earlier),
            verdict=Case(
                When(judged & passed, then=Value("verified")),
                When(judged, then=Value("failed")),
                default=Value("waiting"),
            ),
        )
        .select_related("item__score", "answer__item", "answer__worker")
        .order_by("pk")
    )


def flags(text: Any) -> list[str]:
    signals = {
        "repeated": text.repeated,
        "copies the prompt": text.repeats_prompt,
        "pasted": text.pasted,
    }
    return [name for name, raised in signals.items() if raised]


def _counts() -> dict[str, Count]:
    counts = {verdict: Count("pk", filter=Q(verdict=verdict)) for verdict in VERDICTS}
    return counts | {"total": Count("pk"), "flagged": Count("pk", filter=FLAGGED)}


def totals(project: Project) -> dict[str, int]:
    return texts(project).aggregate(**_counts())


def by_writer(project: Project) -> QuerySet[Any]:
    writers = texts(project).values(name=F("answer__worker__name")).annotate(**_counts())
    return writers.order_by("-total", "name")


def verified_columns(project: Project) -> list[str]:
    own = ["item", "label", "text", "confidence", "n_labels", "flags"]
    return own + [f"prompt_{name}" if name in own else name for name in project.columns]


def verified_rows(project: Project) -> Iterator[list[Any]]:
    """A row for each verified text, under `verified_columns`. `label` is what it was written as."""
    for text in texts(project).filter(verdict="verified").iterator():
        score, prompt = text.item.score, text.answer.item
        yield [
            prompt.name,
            text.field,
            text.text,
            round(score.confidence, 6),
            score.n_labels,
            "; ".join(flags(text)),
            *(prompt.data.get(name, "") for name in project.columns),
        ]
