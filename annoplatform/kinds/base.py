"""What the platform asks of a task kind.

An item is made of units, in a fixed order: the whole item, or its tokens, boxes or fields.
Answers, gold and estimates are all lists in that order.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

Row = Mapping[str, str]
UnitLabels = list[str | None]  # None where a unit has no label


@dataclass(frozen=True)
class Setting:
    """One field of a kind's set-up form, and one key of a project's `config`."""

    name: str
    label: str
    type: Literal["text", "long_text", "lines", "number", "flag", "option", "column", "columns"]
    help: str = ""
    default: Any = None
    required: bool = False
    options: tuple[tuple[str, str], ...] = ()  # (value, label), for the type "option"


@dataclass(frozen=True)
class UnitEstimate:
    label: str
    confidence: float
    probabilities: Sequence[float] = ()  # in the order of `Kind.classes`
    sd: float | None = None


class Kind:
    """A kind, set up with one project's `config`. Bad input raises `InputError`."""

    name: ClassVar[str]
    title: ClassVar[str]
    summary: ClassVar[str]
    settings: ClassVar[tuple[Setting, ...]] = ()

    def __init__(self, config: Mapping[str, Any]) -> None:
        self.config = config

    @classmethod
    def clean_config(cls, config: Mapping[str, Any]) -> dict[str, Any]:
        """Check the settings and fill in defaults. The items may not be uploaded yet."""
        raise NotImplementedError

    def check_columns(self, columns: Sequence[str]) -> None:
        """Refuse a file that lacks a column which the settings name."""

    @property
    def classes(self) -> tuple[str, ...] | None:
        """The labels that a unit can take, in order; None for numbers and free text."""
        return None

    @property
    def positive(self) -> str | None:
        """Of two classes, the one that sensitivity is about; None leaves it to the engine."""
        return None

    @property
    def model(self) -> str | None:
        """The engine's model that `auto` stands for here; None if nothing is scored."""
        return "auto"

    def units(self, row: Row) -> list[str]:
        """Name the item's units, or refuse the item. A whole item is one unit named ""."""
        return [""]

    def unit_columns(self, row: Row) -> dict[str, list[Any]]:
        """What the model may know of each unit, such as `sequence`, `position` or `prefill`."""
        return {}

    def present(self, row: Row) -> dict[str, Any]:
        """What the worker's widget needs beside the displayed columns, such as the tokens."""
        return {}

    def clean_answer(self, value: Any, row: Row) -> Any:
        """Return a complete answer as the JSON to store, or refuse it."""
        raise NotImplementedError

    def labels(self, value: Any, row: Row) -> UnitLabels:
        """Give each unit its label from a cleaned answer, supplying the negatives."""
        raise NotImplementedError

    def parse_cell(self, text: str, row: Row) -> Any:
        """Read an answer as a file's cell holds it, for gold and uploaded labels."""
        return self.clean_answer(text, row)

    def consensus(self, row: Row, estimates: Sequence[UnitEstimate]) -> str:
        """Assemble the units' estimates into the item's label, in the form `parse_cell` reads."""
        return estimates[0].label
