"""Mechanical Turk's batch results: a row for each assignment, which may cover several items."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import datetime, timedelta, timezone
from itertools import islice
from typing import Any

from annoplatform.errors import InputError
from annoplatform.formats import columns, jsonstream, limits
from annoplatform.formats.layouts.base import LabelRecord, Layout
from annoplatform.formats.report import counted, quoted
from annoplatform.formats.table import Table

# `word_3` is the field `word` of the HIT's third item, and so is `word3`; `q3.label` is `q.label`.
_NUMBERED = re.compile(r"(.*?[^\d_. -])[_. -]?(\d{1,6})((?:\.\D[^.]*)*)")
_REMARK = re.compile(r"comment|feedback|submit|assignmentid|useragent", re.IGNORECASE)
_PREFIXED = re.compile(r"(input|answer)\s*\.\s*(.+)", re.IGNORECASE | re.DOTALL)
_ZONES = {"PDT": -7, "PST": -8, "EDT": -4, "EST": -5, "UTC": 0, "GMT": 0}
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_DATE = re.compile(r"\w{3} (\w{3}) +(\d\d?) (\d\d:\d\d:\d\d) (\w{3}) (\d{4})")

Answers = dict[str, str]


def is_mturk(table: Table) -> bool:
    prefixes = {match[1].lower() for match in map(_PREFIXED.fullmatch, table.columns) if match}
    return "answer" in prefixes and bool(
        "input" in prefixes or {"hitid", "workerid"} & set(map(columns.key, table.columns))
    )


class MTurk(Layout):
    name = "MTurk"

    def __init__(self, table: Table) -> None:
        super().__init__(table)
        self._inputs, self._answers = self._prefixed("input"), self._prefixed("answer")
        self._place = {columns.key(name): index for index, name in enumerate(table.columns)}
        self.worker_column = self.given("worker_column") or columns.find(table.columns, "WorkerId")
        self.has_workers = self.worker_column is not None
        self._groups = self._radio_groups()
        self._fields = self._choose_fields()
        self._slot_inputs = self._pair_inputs()
        self._id_input = self._choose_id()
        self.item_column = self._id_input or columns.find(table.columns, "HITId")
        first = next(table.cells(), None)
        self.question = self._cell(first[1], "title") if first else ""
        self.report.facts.append(
            f"MTurk batch results, with {counted(len(self._fields), 'item')} a HIT: "
            f"label from {quoted(self.label_column or '')}, "
            f"item from {quoted(self.item_column) if self.item_column else 'the inputs'}."
        )

    def records(self) -> Iterator[LabelRecord]:
        worker_at = self.table.columns.index(self.worker_column) if self.worker_column else None
        for number, cells in self.table.cells():
            worker = "" if worker_at is None else cells[worker_at].strip()
            if self._is_rejected(cells) and not self.options.keep_rejected:
                self.report.leave_out("rejected assignment", "(--keep-rejected keeps them)")
            elif self.has_workers and not worker:
                self.report.refuse(number, "the worker is empty")
            else:
                try:
                    yield from self._assignment(number, worker, cells)
                except _NotJson:
                    self.report.refuse(number, "Answer.taskAnswers is not valid JSON")

    def _assignment(self, number: int, worker: str, cells: list[str]) -> Iterator[LabelRecord]:
        answers = self._read_answers(cells)
        labelled = []
        for slot, field in self._fields.items():
            data = {name: cells[index] for name, index in self._slot_inputs[slot].items()}
            label = self._label(answers, field)
            if label:
                labelled.append((slot, label, data))
            elif not data or any(data.values()):  # The last HIT of a batch is often not full.
                self.report.leave_out("answer", "left blank")
        extra = self._extra(cells, len(labelled))
        for slot, label, data in labelled:
            gold_input = columns.first(list(data), columns.GOLD)
            gold = data.pop(gold_input).strip() if gold_input else ""
            item = self._item(cells, slot, data)
            if item:
                yield LabelRecord(number, item, worker, label, extra, data, gold or None)
            else:
                self.report.refuse(number, "nothing in the row names the item")

    def _item(self, cells: list[str], slot: str, data: dict[str, str]) -> str:
        if self._id_input and (name := data.pop(self._id_input, "").strip()):
            return name
        hit = self._cell(cells, "hitid")
        if self.options.item_column and not self._id_input:
            hit = cells[self.table.columns.index(self.given("item_column") or "")].strip()
        elif data and (not hit or (slot and self._has_own_inputs)):
            # Batches deal one item into different HITs, so only its content identifies it.
            text = "\x1f".join(data.values())
            short = len(data) == 1 and len(text) <= 100 and text == text.strip()
            return text if short else hashlib.sha256(text.encode()).hexdigest()[:16]
        return f"{hit}_{slot}" if hit and slot else hit

    def _label(self, answers: Answers, field: str) -> str:
        if field in self._groups:
            ticked = [box for box, name in self._groups[field].items() if _true(answers.get(name))]
            return "|".join(sorted(ticked))
        label = answers.get(field, "")
        if label.strip() in ("", "{}"):
            return ""
        return label

    def _extra(self, cells: list[str], items: int) -> dict[str, str]:
        extra = {
            "assignment": self._cell(cells, "assignmentid"),
            "submitted": _iso_time(self._cell(cells, "submittime")),
            "status": self._cell(cells, "assignmentstatus"),
        }
        seconds = self._cell(cells, "worktimeinseconds").replace(",", ".")
        if items and re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?", seconds):
            extra["seconds"] = f"{float(seconds) / items:g}"
        return extra

    def _is_rejected(self, cells: list[str]) -> bool:
        status = self._cell(cells, "assignmentstatus").lower()
        marked = self._cell(cells, "reject").lower() not in ("", "na", "nan")
        return status == "rejected" or (marked and status != "approved")

    def _cell(self, cells: list[str], key: str) -> str:
        return cells[self._place[key]].strip() if key in self._place else ""

    def _prefixed(self, prefix: str) -> dict[str, int]:
        matches = enumerate(map(_PREFIXED.fullmatch, self.table.columns))
        return {match[2]: index for index, match in matches if match and match[1].lower() == prefix}

    def _read_answers(self, cells: list[str]) -> Answers:
        answers = {}
        for name, index in self._answers.items():
            if columns.key(name) != "taskanswers":
                answers[name] = cells[index]
            elif cells[index].strip():
                try:
                    form = jsonstream.parse(cells[index])
                except ValueError:
                    raise _NotJson from None
                for part in form if isinstance(form, list) else [form]:
                    answers.update(_flatten(part) if isinstance(part, dict) else {})
        return answers

    def _radio_groups(self) -> dict[str, dict[str, str]]:
        """Note every field, and gather `x.yes` and `x.no` that hold true or false under `x`."""
        self._boolean: dict[str, bool] = {}
        rows = self.table.cells()
        for _, cells in (
            rows if columns.find(list(self._answers), "taskAnswers") else islice(rows, 500)
        ):
            try:
                answers = self._read_answers(cells)
            except _NotJson:
                continue
            for name, value in answers.items():
                is_flag = value.strip().lower() in ("true", "false", "")
                self._boolean[name] = self._boolean.get(name, True) and is_flag
            if len(self._boolean) > limits.COLUMNS:
                raise limits.exceeded("The file", limits.COLUMNS, "columns")
        groups: defaultdict[str, dict[str, str]] = defaultdict(dict)
        for name, is_flag in self._boolean.items():
            group, _, box = name.rpartition(".")
            if is_flag and group:
                groups[group][box] = name
        return {group: boxes for group, boxes in groups.items() if len(boxes) > 1}

    def _choose_fields(self) -> dict[str, str]:
        """The answer field for each item of a HIT, by the item's number ("" if it is alone)."""
        boxes = {name for group in self._groups.values() for name in group.values()}
        fields = [*self._groups, *(name for name in self._boolean if name not in boxes)]
        questions = _by_stem(fields)
        wanted = re.sub(r"(?i)^answer\.", "", self.options.label_column or "")
        if wanted and not columns.find(list(questions), wanted):
            exact = columns.find(fields, wanted) or columns.find(fields, f"{wanted}.label")
            stem = columns.find(list(questions), f"{wanted}.label")
            if stem or exact:
                questions[wanted] = questions.pop(stem) if stem else {"": exact or ""}
        likely = [name for name in questions if not _REMARK.search(name)]
        self.label_column = self.pick_question(list(questions), likely)
        return questions[self.label_column]

    def _pair_inputs(self) -> dict[str, dict[str, int]]:
        """Each item's inputs: those with its number, and those that the whole HIT shares."""
        paired: dict[str, dict[str, int]] = {slot: {} for slot in self._fields}
        self._has_own_inputs = False
        for name, index in self._inputs.items():
            stem, slot = _split_number(name)
            if slot and slot in paired:
                paired[slot][stem] = index
                self._has_own_inputs = True
            else:
                for inputs in paired.values():
                    inputs.setdefault(name, index)
        return paired

    def _choose_id(self) -> str | None:
        slots = list(self._slot_inputs.values())
        own = [
            name for name in slots[0] if len({inputs.get(name) for inputs in slots}) == len(slots)
        ]
        if wanted := self.options.item_column:
            return columns.find(own, re.sub(r"(?i)^input\.", "", wanted))
        return columns.first(own, columns.ID[:2])


class _NotJson(InputError):
    def __init__(self) -> None:
        super().__init__("Answer.taskAnswers is not valid JSON.")


def _split_number(name: str) -> tuple[str, str]:
    match = _NUMBERED.fullmatch(name) if len(name) < 200 else None
    return (match[1] + match[3], str(int(match[2]))) if match else (name, "")


def _by_stem(fields: list[str]) -> dict[str, dict[str, str]]:
    stems: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for field in fields:
        stem, slot = _split_number(field)
        stems[stem][slot] = field
    questions = {}
    for stem, slots in stems.items():
        if len(slots) > 1 and "" not in slots:
            questions[stem] = {slot: slots[slot] for slot in sorted(slots, key=int)}
        else:
            questions |= {field: {"": field} for field in slots.values()}
    return questions


def _flatten(form: Mapping[str, Any], prefix: str = "") -> Answers:
    answers = {}
    for name, value in form.items():
        name = prefix + jsonstream.as_cell(name)
        if isinstance(value, dict):
            answers.update(_flatten(value, f"{name}."))
        elif isinstance(value, list) and all(isinstance(part, str) for part in value):
            answers[name] = "|".join(map(jsonstream.as_cell, value))
        else:
            answers[name] = jsonstream.as_cell(value)
    return answers


def _true(value: str | None) -> bool:
    return (value or "").strip().lower() == "true"


def _iso_time(text: str) -> str:
    """Read `Wed May 06 11:46:36 PDT 2020` or `2019-01-19 21:43:39 UTC`; leave any other be."""
    try:
        if match := _DATE.fullmatch(text):
            month, day, time, zone, year = match.groups()
            local = f"{year}-{_MONTHS.index(month) + 1:02}-{int(day):02} {time}"
        else:
            local, _, zone = text.rpartition(" ")
        offset = timezone(timedelta(hours=_ZONES[zone]))
        return datetime.fromisoformat(local).replace(tzinfo=offset).isoformat()
    except (KeyError, ValueError):
        return text
