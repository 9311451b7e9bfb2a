"""What a fit learned about workers, in a form that outlives the process."""

import io
import json
import zipfile
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from annoplatform.engine.arrays import Floats, Ids
from annoplatform.engine.encoding import locate
from annoplatform.errors import InputError


@dataclass(frozen=True, eq=False, repr=False)
class Parameters:
    """Enough of a fit to start the next one from, and to score items with `rescore`.

    Each array of `by_worker` has a row for each of `workers`, then one for a newcomer.
    `shared` holds the other arrays, and `settings` anything that JSON can.
    """

    model: str
    classes: tuple[str, ...]
    workers: Ids
    by_worker: dict[str, Floats] = field(default_factory=dict)
    shared: dict[str, Floats] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)

    def for_workers(self, name: str, workers: Ids) -> Floats:
        """The rows of `by_worker[name]` for these ids; the newcomer's row for unknown ones."""
        return self.by_worker[name][locate(self.workers, workers)]

    def to_bytes(self) -> bytes:
        header = {
            "model": self.model,
            "classes": self.classes,
            "workers": self.workers.tolist(),
            "settings": self.settings,
        }
        arrays: dict[str, Any] = {"header": np.frombuffer(json.dumps(header).encode(), np.uint8)}
        arrays |= {f"by_worker.{name}": array for name, array in self.by_worker.items()}
        arrays |= {f"shared.{name}": array for name, array in self.shared.items()}
        buffer = io.BytesIO()
        np.savez(buffer, **arrays)
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes | memoryview) -> Self:
        try:
            with np.load(io.BytesIO(data), allow_pickle=False) as file:
                arrays = dict(file)
            header = json.loads(arrays.pop("header").tobytes())
            ids = header["workers"]
            workers = np.array(ids, dtype=object if ids and isinstance(ids[0], str) else None)
            groups: dict[str, dict[str, Floats]] = {"by_worker": {}, "shared": {}}
            for key, array in arrays.items():
                group, name = key.split(".", 1)
                groups[group][name] = array
            classes, settings = tuple(header["classes"]), header["settings"]
            return cls(header["model"], classes, workers, settings=settings, **groups)
        except (ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile) as error:
            raise InputError("These bytes are not saved parameters.") from error
