"""An MTurk template, run as it is. An answer maps each form field to its text.

Fields that share a name, as checkboxes do, are joined by | as in MTurk's result files.
"""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from annoplatform.errors import InputError
from annoplatform.kinds.base import Row, UnitLabels, bad_answer, json_cell, to_cell
from annoplatform.kinds.choice import match_choice
from annoplatform.kinds.class_map import ClassMap
from annoplatform.kinds.fields import FieldsKind, clean_text, read_fields, text_label
from annoplatform.kinds.listed import POSITIVE, ClassesKind, moved_class
from annoplatform.kinds.mturk_template import as_page, fill, placeholders, required_columns
from annoplatform.kinds.roles import FramedKind
from annoplatform.kinds.settings import Setting, as_number
from annoplatform.texts import same_text

MAX_FIELDS = 5000
_ARROW = " -> "
COMMON_HOSTS = (
    "ajax.googleapis.com",
    "cdn.jsdelivr.net",
    "cdnjs.cloudflare.com",
    "code.jquery.com",
    "fonts.googleapis.com",
    "fonts.gstatic.com",
    "maxcdn.bootstrapcdn.com",
    "netdna.bootstrapcdn.com",
    "s3.amazonaws.com",
    "stackpath.bootstrapcdn.com",
    "unpkg.com",
)
_HOST = re.compile(r"(?:\*\.)?[a-z0-9-]+(?:\.[a-z0-9-]+)+(?::\d{1,5})?", re.I | re.A)


class Html(FramedKind, FieldsKind, ClassesKind):
    name = "html"
    title = "MTurk template"
    summary = "Run an HTML template from Mechanical Turk, with its input file, in a sandbox."
    items_per_hit = 1
    answer_columns = ("answer",)  # a form may hold fields that are not scored
    settings = (
        Setting(
            "template",
            "Template",
            "long_text",
            help="${name} stands for the column of that name. "
            "Amazon's <crowd-form> elements are not supported.",
            required=True,
        ),
        Setting(
            "scored_fields",
            "Fields to score",
            "lines",
            help="The form fields' names, one a line. Every field is kept, scored or not.",
        ),
        Setting(
            "choices",
            "Values that the scored fields can take",
            "lines",
            help="One a line. Leave empty to score them as free text or numbers.",
        ),
        Setting(
            "aliases",
            "Values that are stored under another name",
            "lines",
            help=f"One a line, as “sent{_ARROW}stored”. Renaming a class adds its line, since the "
            "template still sends the old name. Take the line out once it no longer does.",
        ),
        POSITIVE,
        Setting("numeric", "The scored fields are numbers", "flag"),
        Setting(
            "html_columns",
            "Columns that hold HTML",
            "columns",
            help="These go into the page as they are. All others are escaped.",
        ),
        Setting(
            "hosts",
            "Hosts that scripts, styles and fonts may come from",
            "lines",
            default=COMMON_HOSTS,
        ),
    )

    @property
    def scored(self) -> list[str]:
        return self.config["scored_fields"]

    @property
    def fields(self) -> list[str]:
        return self.scored or [""]

    def check_settings(self) -> None:
        if re.search(r"<crowd-[a-z]", self.config["template"], re.I):
            raise InputError(
                "The template uses Amazon's <crowd-…> elements, which need a script of Amazon's. "
                "Replace them with a plain <form> and its inputs.",
                field="template",
            )
        if len(self.config["choices"]) == 1:
            raise InputError("Give at least two values, or none.", field="choices")
        self.check_positive()
        for sent, stored in self.aliases.items():
            if stored not in self.listed:
                message = f"Write “{sent}{_ARROW}”, and then one of the values that can be scored."
                raise InputError(message, field="aliases")
        for host in self.config["hosts"]:
            if not _HOST.fullmatch(host):
                message = f"“{host}” is not a host name, such as cdn.example.org."
                raise InputError(message, field="hosts")

    def named_columns(self) -> dict[str, str]:
        used = [name for name in required_columns(self.config["template"]) if name.lower() != "id"]
        return dict.fromkeys(used, "template") | super().named_columns()

    @property
    def classes(self) -> tuple[str, ...] | None:
        return tuple(self.config["choices"]) or None

    @property
    def aliases(self) -> dict[str, str]:
        pairs = (line.partition(_ARROW) for line in self.config["aliases"])
        return {sent.strip(): stored.strip() for sent, _, stored in pairs}

    @property
    def model(self) -> str | None:
        if not self.scored:
            return None
        if self.classes:
            return "ordinal" if self.config["numeric"] else "auto"
        return "scalar" if self.config["numeric"] else "text"

    def widget(self) -> dict[str, Any]:
        return {}

    def columns_read(self, row: Row) -> list[str]:
        used = {placeholder.column for placeholder in placeholders(self.config["template"])}
        return [column for column in row if column in used]

    @property
    def hosts(self) -> list[str]:
        return self.config["hosts"]

    def page(self, row: Row, item_id: str, *, script: str) -> str:
        """The id is stored apart from the other columns, yet templates use it like one."""
        cells = {**dict.fromkeys(("id", "Id", "ID"), item_id), **row}
        filled = fill(self.config["template"], cells, self.config["html_columns"])
        return as_page(filled, script=script)

    def clean_answer(self, value: Any, row: Row) -> dict[str, str]:
        """Keep whatever the form sent: its worker cannot mend a mismatch with the settings."""
        if not isinstance(value, Mapping) or len(value) > MAX_FIELDS:
            raise bad_answer(f"Give an object with the form's fields, {MAX_FIELDS:,} at most.")
        return {clean_text(name): _joined(given) for name, given in value.items()}

    def labels(self, value: Any, row: Row) -> UnitLabels:
        return [self._label(value.get(name)) for name in self.scored] or [None]

    def parse_cell(self, text: str, row: Row) -> dict[str, str]:
        if not self.scored:
            raise bad_answer("Name the fields to score before giving answers for them.")
        fields = self.clean_answer(read_fields(text, self.scored), row)
        if self.classes:
            return {name: match_choice(given, self.classes) for name, given in fields.items()}
        return fields

    def agrees(self, label: str, gold: str) -> bool:
        if self.scale == "numbers":
            return as_number(label) == as_number(gold)
        return label == gold if self.classes else same_text(label, gold)

    def answer_cells(self, value: Any, row: Row) -> list[str]:
        return [to_cell(value)]

    def form_fields(self, values: Iterable[Any]) -> list[str]:
        return sorted({name for value in values for name in value})

    def form(self, value: Any, labels: UnitLabels, row: Row) -> dict[str, str]:
        return dict(value)

    def sent_answer(self, value: Any, row: Row) -> dict[str, str]:
        return self._with_names(self.clean_answer(value, row), self.aliases)

    def moved_config(self, change: ClassMap) -> dict[str, Any]:
        sent = {name: name for name in change.before} | self.aliases
        stored = {name: change.moves.get(old, name) for name, old in sent.items()}
        lines = [f"{name}{_ARROW}{new}" for name, new in stored.items() if name != new]
        return super().moved_config(change) | {"aliases": lines}

    def moved_value(self, value: Any, change: ClassMap) -> dict[str, str]:
        return self._with_names(value, {old: moved_class(old, change) for old in change.before})

    def moved_consensus(self, text: str, change: ClassMap) -> str:
        if len(self.fields) == 1:
            return moved_class(text, change)
        return to_cell({k: v for k, v in self.moved_value(json_cell(text), change).items() if v})

    def _with_names(self, value: dict[str, str], names: Mapping[str, str]) -> dict[str, str]:
        scored = {field: value[field].strip() for field in self.scored if field in value}
        return value | {field: names[given] for field, given in scored.items() if given in names}

    def _label(self, given: str | None) -> str | None:
        if given is None:
            return None
        if self.classes:
            return given.strip() if given.strip() in self.classes else None
        if self.config["numeric"]:
            return None if as_number(given) is None else given.strip()
        return text_label(given)


def _joined(given: Any) -> str:
    parts = given if isinstance(given, list) else [given]
    return "|".join(str(p) if type(p) in (int, float) else clean_text(p) for p in parts)
