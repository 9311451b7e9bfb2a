"""A folder that Hugging Face's `datasets.load_dataset` opens, with its types declared."""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice
from pathlib import Path

from annoplatform.formats.writers import Rows, plain, stream_table

_DTYPES = {bool: "bool", int: "int64", float: "float64"}
_SAMPLE_ROWS = 1000


def dataset_files(
    columns: Sequence[str],
    rows: Rows,
    *,
    classes: Sequence[str] = (),
    types: Mapping[str, type] | None = None,
    title: str = "Crowd labels",
) -> Iterator[tuple[str, Iterator[bytes]]]:
    """Each file's name and bytes. With `classes`, the column `label` is a `ClassLabel`.

    Types are declared because `datasets` would otherwise guess, and turn ids into dates.
    """
    rows = iter(rows)
    sample = list(islice(rows, _SAMPLE_ROWS))
    features = []
    for index, name in enumerate(columns):
        seen = {type(plain(row[index])) for row in sample} - {type(None)}
        kind = (types or {}).get(name) or (seen.pop() if len(seen) == 1 else float if seen else str)
        dtype: object = _DTYPES.get(kind, "string")
        if name == "label" and classes:
            dtype = {"class_label": {"names": {str(n): text for n, text in enumerate(classes)}}}
        features.append({"name": name, "dtype": dtype})
    yield "README.md", iter([_card(features, title).encode()])
    yield (
        "train.jsonl",
        stream_table("jsonl", columns, _numbered(columns, chain(sample, rows), classes)),
    )


def write_dataset(
    folder: str | os.PathLike[str],
    columns: Sequence[str],
    rows: Rows,
    *,
    classes: Sequence[str] = (),
) -> None:
    Path(folder).mkdir(parents=True, exist_ok=True)
    for name, chunks in dataset_files(columns, rows, classes=classes):
        with (Path(folder) / name).open("wb") as file:
            file.writelines(chunks)


def _numbered(columns: Sequence[str], rows: Rows, classes: Sequence[str]) -> Rows:
    """A class is stored as its number, so that one named "1" is not taken for the second."""
    if not classes or "label" not in columns:
        return rows
    at, numbers = columns.index("label"), {name: n for n, name in enumerate(classes)}
    return ([*row[:at], numbers.get(row[at]), *row[at + 1 :]] for row in rows)


def _card(features: Sequence[object], title: str) -> str:
    configs = [
        {"config_name": "default", "data_files": [{"split": "train", "path": "train.jsonl"}]}
    ]
    return (
        f"---\nconfigs: {_yaml(configs)}\ndataset_info: {_yaml({'features': features})}\n---\n\n"
        f"# {' '.join(title.split())}\n\n"
        "Exported from annoplatform. Open it with `datasets.load_dataset(FOLDER)`.\n"
    )


def _yaml(value: object) -> str:
    """JSON is YAML, except that YAML escapes a character as a whole and not in UTF-16 halves."""
    return "".join(
        letter if letter.isprintable() else f"\\U{ord(letter):08x}"
        for letter in json.dumps(value, ensure_ascii=False)
    )
