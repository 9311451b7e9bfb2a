import io
import json
import subprocess
import sys
import zipfile
from decimal import Decimal

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from annoplatform.errors import InputError
from annoplatform.formats import (
    load_labels,
    read_table,
    stream_conll,
    stream_table,
    write_dataset,
    write_draws,
)
from annoplatform.formats.archive import stream_zip
from annoplatform.formats.spans import spans_from_tags, tags_from_spans

awkward = st.text("'=+-@\t\r\n ,;|\"1.e_x0D\x1f", max_size=8)
texts = awkward | st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0"))


def written(format, columns, rows, **options):
    return b"".join(stream_table(format, columns, rows, **options))


@pytest.mark.parametrize("format", ["csv", "tsv", "jsonl", "xlsx"])
@given(st.lists(st.tuples(texts, texts), min_size=1, max_size=12))
def test_what_is_written_reads_back_the_same(format, pairs):
    rows = [[f"00{number}", *pair] for number, pair in enumerate(pairs)]
    table = read_table(written(format, ["id", "text", "=x"], rows))
    assert table.columns == ["id", "text", "=x"]
    assert [list(row.cells.values()) for row in table] == rows


def test_formulas_are_guarded_and_numbers_are_not():
    cells = ["=1+1", "@a", "-x", " +a", "'=1", "-5", -0.5, "+1e3", "it's"]
    line = written("csv", ["a"] * 9, [cells]).decode().splitlines()[1]
    assert line == "'=1+1,'@a,'-x,' +a,''=1,-5,-0.5,+1e3,it's"
    assert written("csv", ["a"], [["=1+1"]], guard=False) == b"a\r\n=1+1\r\n"
    assert json.loads(written("jsonl", ["a"], [["=1+1"]])) == {"a": "=1+1"}


def test_a_workbook_holds_text_as_text_and_numbers_as_numbers():
    content = written("xlsx", list("abcd"), [["=1+1", "#N/A", "007", np.float64(0.5)]])
    row = openpyxl.load_workbook(io.BytesIO(content)).active[2]
    assert [(cell.value, cell.data_type) for cell in row] == [
        ("=1+1", "s"),
        ("#N/A", "s"),
        ("007", "s"),
        (0.5, "n"),
    ]


def test_a_cell_too_long_for_excel_is_refused_and_not_cut():
    with pytest.raises(InputError, match="Take CSV"):
        stream_table("xlsx", ["a"], [["x" * 40_000]])


def test_no_file_holds_nan():
    row = [float("nan"), np.float32("inf"), np.int64(3), Decimal("0.10"), np.True_]
    assert written("csv", list("abcde"), [row]).endswith(b"\n,,3,0.10,true\r\n")
    values = json.loads(written("jsonl", list("abcde"), [row])).values()
    assert list(values) == [None, None, 3, "0.10", True]


@given(st.lists(st.sampled_from(["O", "B-a", "I-a", "B-b", "I-b"]), min_size=1, max_size=9))
def test_tags_keep_their_spans_through_conll(tags):
    offsets = [(2 * n, 2 * n + 1) for n in range(len(tags))]
    spans = spans_from_tags(tags, offsets)
    content = b"".join(stream_conll([("s 1", ["#"] * len(tags), tags_from_spans(spans, offsets))]))
    loaded = load_labels(content)
    assert spans_from_tags(loaded.values, offsets) == spans
    assert loaded.items[0] == "s 1:0"


def test_a_streamed_zip_opens():
    content = b"".join(stream_zip([("a.txt", [b"one", b"two"]), ("b.txt", [])]))
    archive = zipfile.ZipFile(io.BytesIO(content))
    assert [archive.read(name) for name in archive.namelist()] == [b"onetwo", b""]


def test_arviz_opens_the_draws(tmp_path):
    arviz = pytest.importorskip("arviz")
    draws = np.random.default_rng(0).dirichlet([1, 1], size=(2, 50))
    names = {"dims": {"prevalence": ["class"]}, "coords": {"class": ["no", "北京"]}}
    write_draws(tmp_path / "draws.nc", {"prevalence": draws}, **names)
    posterior = arviz.from_netcdf(tmp_path / "draws.nc").posterior
    assert np.array_equal(posterior["prevalence"].sel({"class": "北京"}), draws[..., 1])


def test_hugging_face_loads_the_folder_with_ids_as_typed(tmp_path):
    rows = [["2020-01-01", "1", 0.5], ["2020-01-02", "😀", None], ["2020-01-03", None, 1.0]]
    write_dataset(tmp_path / "set", ["item", "label", "confidence"], rows, classes=["😀", "2", "1"])
    tagged = [["007", ["Ada", "ran"], ["B-a", "O"]]]
    write_dataset(tmp_path / "tags", ["id", "tokens", "ner_tags"], tagged, classes=["O", "B-a"])
    script = (
        "import datasets, json; load = datasets.load_dataset; train = load('set')['train'];"
        "print(json.dumps([train.features['label'].names, train[:], load('tags')['train'][0]]))"
    )
    offline = {"HF_HOME": str(tmp_path / "cache"), "HF_HUB_OFFLINE": "1"}
    output = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, env=offline)
    names, columns, sentence = json.loads(output)
    assert sentence == {"id": "007", "tokens": ["Ada", "ran"], "ner_tags": [1, 0]}
    assert names == ["😀", "2", "1"]
    assert columns == {
        "item": ["2020-01-01", "2020-01-02", "2020-01-03"],
        "label": [2, 0, None],
        "confidence": [0.5, None, 1.0],
    }
