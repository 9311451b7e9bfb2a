"""What every layout of labels yields."""

from collections.abc import Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from annoplatform.errors import InputError
from annoplatform.formats import columns
from annoplatform.formats.options import flag
from annoplatform.formats.report import listed, quoted
from annoplatform.formats.table import Table

NOTHING: Mapping[str, str] = MappingProxyType({})


class LabelRecord(NamedTuple):
    row: int
    item: str
    worker: str  # Empty if the file names no workers.
    label: str  # For spans, a JSON list of {start, end, label} over `data["text"]`.
    extra: Mapping[str, str] = NOTHING  # About this label: `seconds`, `submitted`, `assignment`.
    data: Mapping[str, str] = NOTHING  # About the item.
    gold: str | None = None


class Layout:
    """One way of arranging labels in a file."""

    name: str
    item_column: str | None = None
    worker_column: str | None = None
    label_column: str | None = None
    label_type: str | None = None  # Where the file says; otherwise the labels tell.
    has_workers = True
    question = ""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.options = table.options
        self.report = table.report
        self.label_choices: list[str] = table.columns

    def records(self) -> Iterator[LabelRecord]:
        raise NotImplementedError

    def given(self, option: str) -> str | None:
        """The column that an option names, if it is set."""
        name = getattr(self.options, option)
        return columns.require(self.table.columns, name, option) if name else None

    def pick_question(self, questions: Sequence[str], likely: Sequence[str] = ()) -> str:
        """The answer to score, of those that a platform's file holds."""
        self.label_choices = list(questions)
        if not questions:
            raise InputError(f"This {self.name} file holds no answers to read.", field="file")
        wanted = self.options.label_column
        if wanted:
            names = (wanted, wanted.partition(".")[2], wanted.partition(":")[2])
            chosen = next(filter(None, (columns.find(questions, name) for name in names)), None)
            if chosen is None:
                raise InputError(
                    f"There is no answer {quoted(wanted)}. The answers are {listed(questions)}.",
                    field="label_column",
                )
        elif len(questions) == 1 or len(likely) == 1:
            chosen = (likely or questions)[0]
        else:
            raise ambiguous("label", likely or questions)
        if others := [question for question in questions if question != chosen]:
            self.report.facts.append(
                f"Left out the other answers, {listed(others, 8)}; --label-column picks one."
            )
        return chosen


def ambiguous(role: str, names: Sequence[str]) -> InputError:
    return InputError(
        f"The {role} could be any of {listed(names)}. Say which with {flag(role + '_column')}.",
        field=f"{role}_column",
    )


def not_found(role: str, names: Sequence[str], advice: str = "") -> InputError:
    return InputError(
        f"No column is plainly the {role}. The columns are {listed(names)}. "
        f"Name it with {flag(role + '_column')}{advice}.",
        field=f"{role}_column",
    )
