"""What the platform asks of a task kind.

An item is made of units, in a fixed order: the whole item, or its tokens, boxes or fields.
Answers, gold and estimates are all lists in that order.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from annoplatform.errors import InputError
from annoplatform.kinds.media import medium_of
from annoplatform.kinds.settings import Setting

Row = Mapping[str, str]
UnitLabels = list[str | None]  # None where a unit has no label

YES_NO = ("no", "yes")

MEDIA_SETTINGS = (
    Setting(
        "image_columns",
        "Columns that hold pictures",
        "columns",
        help="Only needed for addresses that do not end in .jpg, .png or the like.",
    ),
    Setting(
        "audio_columns",
        "Columns that hold audio",
        "columns",
        help="Only needed for addresses that do not end in .mp3, .wav or the like.",
    ),
)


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
    items_per_hit: ClassVar[int] = 10  # a size of HIT that suits the kind
    unit_name: ClassVar[str] = "item"  # what the statistics count
    ticked: ClassVar[bool] = False  # a unit is a box, and leaving it empty says no
    # The setting that names the column which the widget itself shows, and that column's usual name.
    content: ClassVar[tuple[str, str] | None] = None

    def __init__(self, config: Mapping[str, Any]) -> None:
        self.config = {setting.name: self._default(setting) for setting in self.settings}
        self.config.update(config)

    @staticmethod
    def _default(setting: Setting) -> Any:
        return setting.default if setting.required else setting.clean(None)

    @classmethod
    def clean_config(cls, config: Mapping[str, Any]) -> dict[str, Any]:
        """Check the settings and fill in defaults. The items may not be uploaded yet."""
        if not isinstance(config, Mapping):
            raise InputError("The settings must be an object.", field="config")
        cleaned = {
            setting.name: setting.clean(config.get(setting.name)) for setting in cls.settings
        }
        cls(cleaned).check_settings()
        return cleaned

    def check_settings(self) -> None:
        """Refuse settings that are each well formed but make no task."""

    def named_columns(self) -> dict[str, str]:
        """Map each column that the settings name to the setting that names it."""
        named = {}
        for setting in self.settings:
            value = self.config[setting.name]
            if setting.type in ("column", "columns") and value:
                names = [value] if setting.type == "column" else value
                named.update(dict.fromkeys(names, setting.name))
        return named

    def check_columns(self, columns: Sequence[str]) -> None:
        """Refuse a file that lacks a column which the settings name."""
        for column, setting in self.named_columns().items():
            if column not in columns:
                raise missing_column(column, columns, field=setting)
        if self.content:
            self.content_column(dict.fromkeys(columns, ""))

    def content_column(self, row: Row) -> str:
        """Name the column that the kind works on: the chosen one, the usual one or the only one."""
        assert self.content, "this kind works on no column in particular"
        setting, usual = self.content
        column = self.config[setting] or usual
        if column in row:
            return column
        others = [name for name in row if name not in ("id", "gold")]
        if not self.config[setting] and len(others) == 1:
            return others[0]
        raise missing_column(column, list(row), field=setting)

    def content_cell(self, row: Row) -> str:
        """Return the cell that the kind works on, or refuse an item in which it is empty."""
        column = self.content_column(row)
        if not row[column].strip():
            raise InputError(f"The column “{column}” is empty.", field=column)
        return row[column]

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
        """What the model may know of each unit, such as `sequence`, `position` or `prefill`.

        A `sequence` is named within its item only: the caller joins it to the item's id.
        """
        return {}

    def widget(self) -> dict[str, Any]:
        """The settings that the worker's page needs. Everything here reaches the worker."""
        return dict(self.config)

    def present(self, row: Row) -> dict[str, Any]:
        """What the worker's widget needs beside the displayed columns, such as the tokens."""
        view: dict[str, Any] = {}
        if self.content:
            view = {"column": self.content_column(row), "content": self.content_cell(row)}
        if media := self.media_columns(row):
            view["media"] = media
        return view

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

    def agrees(self, label: str, gold: str) -> bool:
        """Whether a unit's label counts as right. Numbers and texts need only come close."""
        return label == gold

    def describe(self, labels: UnitLabels, row: Row) -> str:
        """Put an item's labels into words, for feedback to workers and for lists."""
        named = zip(self.units(row), labels, strict=True)
        parts = [
            f"{unit}: {label}" if unit else label for unit, label in named if label is not None
        ]
        return "; ".join(parts)

    def media_columns(self, row: Row) -> dict[str, str]:
        """Map the columns that hold media to "image" or "audio"."""
        media = {column: medium for column, cell in row.items() if (medium := medium_of(cell))}
        for medium in ("image", "audio"):
            media |= {
                name: medium for name in self.config.get(f"{medium}_columns", ()) if row.get(name)
            }
        if self.content:
            media.pop(self.content_column(row), None)
        return media

    def columns_read(self, row: Row) -> list[str]:
        """The columns that reach the worker through the widget, displayed or not."""
        return [self.content_column(row)] if self.content else []


class YesNoKind(Kind):
    """A kind whose units are boxes, ticked or not."""

    @property
    def classes(self) -> tuple[str, ...]:
        return YES_NO

    @property
    def positive(self) -> str:
        return "yes"


def missing_column(column: str, columns: Sequence[str], *, field: str | None = None) -> InputError:
    seen = ", ".join(columns) or "none"
    return InputError(f"There is no column “{column}”. The columns are: {seen}.", field=field)


def yes_no(flags: Iterable[bool]) -> UnitLabels:
    return [YES_NO[flag] for flag in flags]


def json_cell(text: str) -> Any:
    """Return the array or object that a cell holds, or None if it is plain text."""
    if not text.lstrip().startswith(("[", "{")):
        return None
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def to_cell(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def bad_answer(reason: str) -> InputError:
    return InputError(reason, field="value")
