"""Whole files of labels in memory, in the columns that the engine takes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from annoplatform.errors import InputError
from annoplatform.formats.labels import LabelFile, read_labels, settle
from annoplatform.formats.layouts.base import LabelRecord
from annoplatform.formats.options import ReadOptions
from annoplatform.formats.report import counted
from annoplatform.formats.source import Source
from annoplatform.formats.spans import load_spans, tags_from_spans
from annoplatform.formats.spelling import Spelling, Tally


@dataclass
class LoadedLabels:
    """`items`, `workers`, `values` and each list in `extra` hold one entry for each label."""

    items: list[str] = field(default_factory=list)
    workers: list[str] = field(default_factory=list)
    values: list[str] = field(default_factory=list)
    extra: dict[str, list[str]] = field(default_factory=dict)
    item_data: dict[str, dict[str, str]] = field(default_factory=dict)
    gold: dict[str, str] = field(default_factory=dict)
    label_type: str = "choice"
    has_workers: bool = True
    notes: list[str] = field(default_factory=list)


def load_labels(
    sources: Source | Sequence[Source], options: ReadOptions | None = None
) -> LoadedLabels:
    """Read one file or several as one set of labels. Spans become an IOB2 tag for each token."""
    options = options or ReadOptions()
    several: Sequence[Source] = sources if isinstance(sources, list | tuple) else [sources]  # type: ignore[list-item]
    loaded, tally, declared_type = LoadedLabels(), Tally(), None
    for source in several:
        prefix = f"{source}: " if len(several) > 1 and not isinstance(source, bytes) else ""
        try:
            file = read_labels(source, options)
            _add_file(loaded, file, tally)
        except InputError as error:
            error.args = (f"{prefix}{error}",)
            raise
        loaded.notes += [prefix + note for note in file.notes]
        declared_type = file.layout.label_type
    tags = declared_type == "spans"
    _respell(loaded, settle(tally, declared_type, options))
    loaded.label_type = "choice" if tags else loaded.label_type
    by = f" by {counted(len(set(loaded.workers)), 'worker')}" if loaded.has_workers else ""
    loaded.notes.append(
        f"Found {counted(len(loaded.values), 'label')} "
        f"of {counted(len(set(loaded.items)), 'token' if tags else 'item')}{by}."
    )
    return loaded


def _add_file(loaded: LoadedLabels, file: LabelFile, tally: Tally) -> None:
    loaded.has_workers &= file.layout.has_workers
    records = by_token(file) if file.layout.label_type == "spans" else file.as_written()
    items, workers, values = loaded.items, loaded.workers, loaded.values
    share = {"": ""}.setdefault  # One copy of each id, however often it recurs.
    for row, item, worker, label, extra, data, gold in records:
        if extra:
            for name, value in extra.items():
                column = loaded.extra.setdefault(name, [])
                column.extend([""] * (len(items) - len(column)))
                column.append(value)
        if data and item not in loaded.item_data:
            loaded.item_data[item] = dict(data)
        if gold:
            loaded.gold.setdefault(item, gold)
            tally.add_gold(gold, row)
        tally.add(label, row)
        items.append(share(item, item))
        workers.append(share(worker, worker) or f"unknown {len(items)}")
        values.append(share(label, label))
    for column in loaded.extra.values():
        column.extend([""] * (len(items) - len(column)))


def by_token(file: LabelFile) -> Iterator[LabelRecord]:
    """Each record of spans as one record for each token, named `item:position`."""
    for record in file.as_written():
        text = record.data["text"]
        offsets = _token_offsets(text, pretokenised=file.table.format == "CoNLL")
        tags = tags_from_spans(load_spans(record.label), offsets)
        golds = tags_from_spans(load_spans(record.gold), offsets) if record.gold else None
        for position, (start, end) in enumerate(offsets):
            data = {"sequence": record.item, "position": str(position), "token": text[start:end]}
            yield LabelRecord(
                record.row,
                f"{record.item}:{position}",
                record.worker,
                tags[position],
                data=data | {"start": str(start), "end": str(end)},
                gold=golds[position] if golds else None,
            )


def _token_offsets(text: str, *, pretokenised: bool) -> list[tuple[int, int]]:
    return [match.span() for match in re.finditer(r"[^ ]+" if pretokenised else r"\w+|\S", text)]


def _respell(loaded: LoadedLabels, spelling: Spelling) -> None:
    loaded.label_type = spelling.label_type
    loaded.notes += spelling.notes
    spelled = {label: spelling(label) for label in set(loaded.values)}
    loaded.values = [spelled[label] for label in loaded.values]
    loaded.gold = {item: new for item, label in loaded.gold.items() if (new := spelling(label))}
    if "" in spelled.values():
        keep = [index for index, label in enumerate(loaded.values) if label]
        for column in (loaded.items, loaded.workers, loaded.values, *loaded.extra.values()):
            column[:] = [column[index] for index in keep]
