"""A zip of streamed files, itself streamed."""

import io
import time
import zipfile
from collections.abc import Iterable, Iterator
from typing import Any


class _Sink(io.RawIOBase):
    def __init__(self) -> None:
        self.pending: list[bytes] = []

    def write(self, chunk: Any) -> int:
        self.pending.append(bytes(chunk))
        return len(chunk)

    def drain(self) -> bytes:
        pending, self.pending = self.pending, []
        return b"".join(pending)


def stream_zip(files: Iterable[tuple[str, Iterable[bytes]]]) -> Iterator[bytes]:
    sink = _Sink()
    with zipfile.ZipFile(sink, "w") as archive:
        for name, chunks in files:
            entry = zipfile.ZipInfo(name, time.localtime()[:6])
            entry.compress_type, entry.external_attr = zipfile.ZIP_DEFLATED, 0o644 << 16
            with archive.open(entry, "w", force_zip64=True) as member:
                for chunk in chunks:
                    member.write(chunk)
                    if sink.pending:
                        yield sink.drain()
    yield sink.drain()
