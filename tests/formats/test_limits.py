import gzip
import io
import tracemalloc
import zipfile

import pytest

from annoplatform.errors import InputError
from annoplatform.formats import limits, read_labels, read_table, stream_table


def read_all(content):
    return list(read_table(content))


def test_a_long_cell_is_not_cut():
    text = "word, " * 40_000
    assert read_all(f'id,text\n1,"{text}"\n'.encode())[0].cells["text"] == text


@pytest.mark.parametrize("form", ['id,text\n1,"{}"\n', '{{"text": "{}"}}', "A line.\n{}\n"])
def test_a_cell_past_the_limit_is_refused(form):
    with pytest.raises(InputError, match="limit of 1,000,000 characters"):
        read_all(form.format("x" * (limits.CELL_CHARACTERS + 1)).encode())


@pytest.mark.parametrize("depth", [limits.JSON_DEPTH + 1, 100_000])
def test_deep_json_is_refused(depth):
    with pytest.raises(InputError, match="limit of 64 levels"):
        read_all(b'{"a":' * depth + b"1" + b"}" * depth)


@pytest.mark.parametrize("format", ["csv", "jsonl", "xlsx"])
@pytest.mark.parametrize(
    ("limit", "unit"), [("ROWS", "rows"), ("COLUMNS", "columns"), ("FILE_BYTES", "MB")]
)
def test_sizes_are_limited(monkeypatch, format, limit, unit):
    content = b"".join(stream_table(format, ["id", "a", "b"], [["1", "2", "3"]] * 3))
    assert len(read_all(content)) == 3
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(InputError, match=rf"limit of \d {unit}"):
        read_all(content)


def peak_bytes(action):
    tracemalloc.start()
    try:
        action()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("member", [None, "labels.csv", "xl/workbook.xml"])
def test_a_file_that_unpacks_without_bound_is_refused_in_little_memory(monkeypatch, member):
    monkeypatch.setattr(limits, "PACKING_RATIO_FROM_BYTES", limits.MEGABYTE)
    blank, buffer = b" " * 16 * limits.MEGABYTE, io.BytesIO()
    if member:
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr(member, blank)
    content = buffer.getvalue() or gzip.compress(blank)

    def refuse():
        with pytest.raises(InputError, match="unpacked file is over the limit"):
            read_all(content)

    assert peak_bytes(refuse) < 6 * limits.MEGABYTE


@pytest.mark.parametrize("format", ["csv", "jsonl"])
def test_reading_streams(format):
    rows = ([f"{n:01000}", "ann", "yes"] for n in range(5_000))
    content = b"".join(stream_table(format, ["item", "worker", "label"], rows))
    assert peak_bytes(lambda: sum(1 for _ in read_labels(content))) < len(content) / 3
