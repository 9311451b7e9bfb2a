import pandas as pd
import pytest
from typer.testing import CliRunner

from annoplatform.cli import app
from annoplatform.errors import InputError


def run(folder, options):
    arguments = ["simulate", "--out", str(folder), *options.split()]
    return CliRunner().invoke(app, arguments, catch_exceptions=False)


def test_the_files_hold_the_crowd_that_was_asked_for(tmp_path):
    run(tmp_path, "--items 2000 --workers 8 --classes no,yes --prevalence 0.2 --spammers 0.25")
    labels, truth, workers = (
        pd.read_csv(tmp_path / f"{name}.csv") for name in ("labels", "truth", "true_workers")
    )
    assert labels.groupby("item")["worker"].nunique().eq(5).all()
    assert truth["label"].eq("yes").mean() == pytest.approx(0.2, abs=0.03)
    assert workers["spammer"].sum() == 2
    right = labels["label"].eq(labels["item"].map(truth["label"])).groupby(labels["worker"]).mean()
    assert right.tolist() == pytest.approx(workers["accuracy"].tolist(), abs=0.04)


def test_a_seed_repeats(tmp_path):
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        run(tmp_path / name, f"--items 20 --seed {seed}")
    a, b, c = ((tmp_path / name / "labels.csv").read_text() for name in "abc")
    assert a == b != c


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--workers 3", "labels_per_item must be"),
        ("--accuracy high", "takes numbers"),
        ("--accuracy 1.2", "above 0 and below 1"),
        ("--classes 3 --prevalence 0.2", "a share for each class"),
        ("--classes a,a", "distinct"),
    ],
)
def test_an_impossible_crowd_is_refused(tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        run(tmp_path, options)
