"""Files as people save them give the same result as a clean file."""

import gzip
import io
import json
import zipfile

import openpyxl
import pytest

from annoplatform.errors import InputError
from annoplatform.formats import BadRows, ReadOptions, load_labels, read_known, read_table

CLEAN = "item,worker,label\n007,ann,yes\n7,ann,no\n007,zoé,yes\nNA,zoé,no\n"
EXPECTED = [("007", "ann", "yes"), ("7", "ann", "no"), ("007", "zoé", "yes"), ("NA", "zoé", "no")]


def triples(source, **options):
    source = source.encode() if isinstance(source, str) else source
    loaded = load_labels(source, ReadOptions(**options))
    return list(zip(loaded.items, loaded.workers, loaded.values, strict=True))


def cells(text, **options):
    return [row.cells for row in read_table(text.encode(), ReadOptions(**options))]


def zipped(text):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("results/labels.csv", text)
        archive.writestr("__MACOSX/._labels.csv", "noise")
    return buffer.getvalue()


def workbook(**sheets):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(buffer)
    return buffer.getvalue()


SAVED = {
    "semicolons": lambda text: text.replace(",", ";"),
    "tabs": lambda text: text.replace(",", "\t"),
    "spaces after commas": lambda text: text.replace(",", ", "),
    "sep line": lambda text: "sep=;\r\n" + text.replace(",", ";"),
    "bom": lambda text: text.encode("utf-8-sig"),
    "two boms": lambda text: ("\ufeff" + text).encode("utf-8-sig"),
    "utf-16": lambda text: text.replace(",", "\t").encode("utf-16"),
    "utf-16 with no bom": lambda text: text.encode("utf-16-be"),
    "windows-1252": lambda text: text.encode("cp1252"),
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "doubled cr": lambda text: text.replace("\n", "\r\r\n"),
    "title": lambda text: "Pilot study\nExported, 1 May\n\n" + text,
    "empty rows": lambda text: "\n,,\n" + text.replace("\n", "\n,,\n"),
    "empty columns": lambda text: "".join(f",{line},,\n" for line in text.splitlines()),
    "header case": lambda text: text.replace("item", " Item ").replace("label", "LABEL"),
    "joined files": lambda text: text.replace("\n7,", f"\n{text.splitlines()[0]}\n7,"),
    "fenced": lambda text: f"```csv\n{text}```\n",
    "totals": lambda text: text + "Total,4\n",
    "gzip": lambda text: gzip.compress(text.encode()),
    "zip": zipped,
    "xlsx": lambda text: workbook(
        Notes=[["Read me first"]], Data=[["Pilot"], [], *(r.split(",") for r in text.splitlines())]
    ),
}


@pytest.mark.parametrize("variant", SAVED)
def test_labels_gold_and_items_read_as_if_clean(variant):
    def saved(text):
        content = SAVED[variant](text)
        return content.encode() if isinstance(content, str) else content

    assert triples(saved(CLEAN)) == EXPECTED
    assert read_known(saved("item,label\n007,oui\n7,né\n")).labels == {"007": "oui", "7": "né"}
    table = read_table(saved("item,text\n007,null\n7,café 0\n"))
    rows = [(row.cells[table.id_column], row.cells[table.column("text")]) for row in table]
    assert rows == [("007", "null"), ("7", "café 0")]


@pytest.mark.parametrize(
    "header", ["task,annotator,answer", "Task ID,Rater,Rating", "id,coder_id,x", "item,who,label"]
)
def test_other_usual_header_words_are_known(header):
    assert triples(CLEAN.replace("item,worker,label", header)) == EXPECTED


RECORDS = [dict(zip(("item", "worker", "label"), row, strict=True)) for row in EXPECTED]


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(RECORDS, indent=2),
        "\n\n".join(map(json.dumps, RECORDS)),
        f"```json\n// labels\n{json.dumps(RECORDS)}\n```",
        json.dumps({"count": 4, "results": RECORDS}),
        json.dumps([list(RECORDS[0]), *EXPECTED]),
        json.dumps({name: [record[name] for record in RECORDS] for name in RECORDS[0]}),
        json.dumps({name: dict(enumerate(r[name] for r in RECORDS)) for name in RECORDS[0]}),
        json.dumps({"columns": list(RECORDS[0]), "data": EXPECTED}),
    ],
)
def test_the_usual_shapes_of_json_are_one_table(text):
    assert triples(text) == EXPECTED


def test_json_numbers_stay_as_typed():
    text = '{"id": 12345678901234567890123, "x": 1.10, "y": [1e3, null]}\n{"id": 2, "z": true}'
    assert cells(text) == [
        {"id": "12345678901234567890123", "x": "1.10", "y": "[1e3, null]", "z": ""},
        {"id": "2", "x": "", "y": "", "z": "true"},
    ]


def test_a_workbook_gives_what_its_cells_show():
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    for row in (["id", "score"], [7, 0.1 + 0.2], [8, 3.0]):
        book.active.append(row)
    book.active["A2"].number_format = "000"
    book.save(buffer)
    rows = [list(row.cells.values()) for row in read_table(buffer.getvalue())]
    assert rows == [["007", "0.3"], ["8", "3"]]


def test_a_column_for_each_worker():
    loaded = load_labels(
        b"id,text,ann,bob,gold\n1,A cat.,yes,NA,yes\n2,A dog.,no,yes,\n3,Ox,,no,\n"
    )
    assert loaded.workers == ["ann", "ann", "bob", "bob"]
    assert loaded.values == ["yes", "no", "yes", "no"]
    assert loaded.gold == {"1": "yes"}
    assert loaded.item_data["2"] == {"text": "A dog."}
    assert "Left out 1 cell reading 'NA'." in loaded.notes


def test_spellings_merge_into_the_commonest_and_are_reported():
    loaded = load_labels(b"item,worker,label\n1,a,YES\n2,a,yes\n3,a,yes\n4,a, yes \n5,a,no\n")
    assert loaded.values == ["yes"] * 4 + ["no"]
    assert any("Merged the spelling of 2 labels" in note for note in loaded.notes)
    kept = triples("item,worker,label\n1,a,A\n2,a,a\n", keep_spelling=True)
    assert [label for *_, label in kept] == ["A", "a"]


def test_gold_takes_the_spelling_of_the_classes():
    known = read_known(b"id;gold\n1;YES\n2; No\n", classes=("no", "yes"))
    assert known.labels == {"1": "yes", "2": "no"}


def test_decimal_commas_are_read_and_missing_ratings_left_out():
    loaded = load_labels(b"item;rater;rating\n1,5;a;3,5\n2;a;4\n3;a;NA\n4;a;-0,25\n")
    assert (loaded.items, loaded.values) == (["1,5", "2", "4"], ["3.5", "4", "-0.25"])
    assert loaded.label_type == "number"


def test_a_comma_that_may_group_thousands_is_asked_about():
    text = "item;worker;label\n1;a;5\n2;a;1,234\n"
    with pytest.raises(InputError, match=r"Row 3.*'1,234'.*--decimal"):
        triples(text)
    assert triples(text, decimal="comma")[1][2] == "1.234"
    assert triples(text, decimal="point")[1][2] == "1234"


@pytest.mark.parametrize(
    ("text", "message", "options"),
    [
        ("item,worker,answer,rating\n1,a,x,3\n", "--label-column", {"label_column": "Answer"}),
        ("item,rater,coder,label\n1,a,b,x\n", "--worker-column", {"worker_column": "rater"}),
        ("1,a,x\n1,a,x\n", "--header-row 0", {"header_row": 0}),
    ],
)
def test_an_ambiguous_file_names_the_option_that_settles_it(text, message, options):
    with pytest.raises(InputError, match=message):
        triples(text)
    assert triples(text, **options)[0] == ("1", "a", "x")


def test_another_script_is_not_mistaken_for_windows_1252():
    content = "item,worker,label\n1,a,хорошо\n".encode("cp1251")
    with pytest.raises(InputError, match=r"Line 2 .*--encoding"):
        triples(content)
    assert triples(content, encoding="cp1251") == [("1", "a", "хорошо")]


def test_bad_rows_are_named_by_row_and_cause():
    text = 'item,worker,label\n1,a,"two\nlines"\n,a,x\n2,,x\n3,a,x,y\n4,a,\n'
    with pytest.raises(BadRows) as caught:
        triples(text)
    rows, causes = zip(*caught.value.problems, strict=True)
    assert rows == (3, 4, 5)
    assert ["item" in causes[0], "worker" in causes[1], "4 cells" in causes[2]] == [True] * 3
    assert len(triples(text, skip_bad_rows=True)) == 1


def test_an_open_quotation_mark_does_not_swallow_rows():
    with pytest.raises(InputError, match="Row 2: a quoted cell is not closed"):
        cells('id,text\n1,"open\n2,next\n')


def test_unquoted_tsv_keeps_its_quotation_marks():
    assert cells('id\ttext\n1\t"Stop," he said\n')[0]["text"] == '"Stop," he said'


def test_a_missing_column_lists_those_seen():
    with pytest.raises(InputError, match="The columns are 'Text', 'id'"):
        read_table(b"Text ;id\na;1\n").column("sentence")


def test_plain_text_is_an_item_a_line():
    assert cells('Well, yes.\n\n"No", she said.\n') == [
        {"text": "Well, yes."},
        {"text": '"No", she said.'},
    ]
    assert cells("text\nWell, yes.\nSo, no.\n") == [{"text": "Well, yes."}, {"text": "So, no."}]


def test_gold_that_contradicts_itself_is_refused():
    with pytest.raises(BadRows, match=r"Row 4: .*'no' here, and 'yes' in row 2"):
        read_known(b"item,label\n1,yes\n1,Yes\n1,no\n")


def test_predictions_may_be_probabilities():
    known = read_known(b"id,p_no,p_yes\na,0.2,0.8\n")
    assert (known.labels, known.probabilities) == ({"a": "yes"}, {"a": {"no": 0.2, "yes": 0.8}})
    both = b"id,gold,prediction\na,no,yes\n"
    assert read_known(both, predictions=True).labels == {"a": "yes"}
    assert read_known(both).labels == {"a": "no"}


def test_one_stray_word_does_not_turn_ratings_into_classes():
    text = "item,worker,label\n" + "".join(f"{n},a,{n}\n" for n in range(40)) + "x,a,about 5\n"
    with pytest.raises(InputError, match="Row 42: 'about 5' is not a number"):
        triples(text)
    assert len(triples(text, skip_bad_rows=True)) == 40


def test_a_lone_probability_leaves_the_rest_to_the_other_class():
    file = b"id,p_yes\na,0.25\nb,0.75\n"
    known = read_known(file, classes=["no", "Yes"])
    assert known.labels == {"a": "no", "b": "Yes"}
    assert known.probabilities["a"] == {"Yes": 0.25, "no": 0.75}
    for classes in ([], ["yes", "no", "maybe"], ["cat", "dog"]):
        with pytest.raises(InputError, match="'p_yes' gives the probability of one class"):
            read_known(file, classes=classes)


def test_a_header_row_past_the_end_is_named():
    with pytest.raises(InputError, match="nothing from row 9 on"):
        triples("item,worker,label\na,b,c\n", header_row=9)
