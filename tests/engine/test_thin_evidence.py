"""Simulated crowds in which a worker gives too few labels to fill a confusion matrix."""

from dataclasses import replace

import numpy as np
import pytest

from annoplatform.engine import Labels, Parameters, fit, rescore, sampling
from annoplatform.engine.policies import judge_workers
from benchmarks.bad_crowd_data import crowd, mixed_crowd, sorted_crowd


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"constant": 0.6},
        {"constant": 0.6, "bad": 16},
        {"constant": 1, "bad": 20, "skew": 1},
        {"classes": 30, "workers": 20, "bad": 4, "items": 300, "constant": 0.6},
        {"classes": 200, "constant": 0.6},
    ],
)
def test_spam_costs_little_among_many_classes(options):
    options = {"classes": 15, "workers": 40, "bad": 8, "items": 500} | options
    case = mixed_crowd(0, **options)
    honest = fit(case.labels.select(case.labels.worker_index >= options["bad"]), "vote")
    result = fit(case.labels)
    assert case.accuracy(result.posterior) > case.accuracy(honest.posterior) - 0.03
    saved = Parameters.from_bytes(result.parameters.to_bytes())
    assert rescore(case.labels, saved).posterior == pytest.approx(result.posterior)


def test_matrices_keep_their_say_where_they_have_the_labels():
    few, ample = (fit(mixed_crowd(0, 12, 6, 0, items).labels) for items in (30, 1500))
    assert few.parameters.settings["blend"]["known_share"] > 0.4
    assert ample.parameters.settings["blend"]["known_share"] < 0.05


@pytest.mark.parametrize("classes", [12, 400])
def test_parameters_without_the_fourth_view_still_serve(classes):
    case = mixed_crowd(0, classes, 8, 0, 200, per_item=3)
    saved = fit(case.labels).parameters
    blend = {k: v for k, v in saved.settings["blend"].items() if k != "known_share"}
    older = replace(
        saved,
        by_worker={k: v for k, v in saved.by_worker.items() if k not in ("knows", "lean")},
        settings=saved.settings | {"blend": blend},
    )
    assert case.accuracy(rescore(case.labels, older).posterior) > 0.88
    assert case.accuracy(fit(case.labels, warm_start=older).posterior) > 0.88


@pytest.mark.parametrize(
    ("model", "classes", "options"),
    [
        ("auto", 400, {}),
        ("auto", 20, {"sample": False}),
        ("vote", 20, {}),
        ("spam-mixture", 20, {"sample": False}),
        ("hierarchical", 12, {"draws": 10}),
    ],
)
@pytest.mark.parametrize("skew", [0, 1.5])
def test_guessers_are_shown_as_they_are_judged(model, classes, options, skew):
    case = mixed_crowd(0, classes, 10, 3, 350, skew=skew)
    result = fit(case.labels, model, **options)
    workers = result.workers
    assert judge_workers(result).verdict.tolist() == ["stop"] * 3 + ["good"] * 7
    assert workers.p_spammer[:3].min() > 0.5 > 0.01 > workers.p_spammer[3:].max()
    assert workers.accuracy.mean[:3].mean() == pytest.approx(1 / classes, abs=0.05)
    assert workers.accuracy.mean[3:].mean() == pytest.approx(0.8, abs=0.06)


def test_of_guessers_who_met_only_each_other_none_is_vouched_for():
    rng, (item, seat) = np.random.default_rng(2), np.divmod(np.arange(240), 3)
    worker = item // 20 * 3 + seat
    given = np.where(worker < 3, rng.integers(60, size=240), rng.integers(60, size=80)[item])
    result = fit(Labels.from_arrays(item, worker, given, classes=range(60)), "vote")
    assert (judge_workers(result).verdict == "good").tolist() == [False] * 3 + [True] * 9


def test_honest_workers_on_one_dominant_class_among_many_are_good():
    result = fit(mixed_crowd(0, 400, 8, 0, 400, skew=3.5).labels)
    assert result.workers.p_spammer.max() < 0.01
    assert set(judge_workers(result).verdict) == {"good"}


@pytest.mark.parametrize("classes", [2, 4, 15])
def test_a_sorted_file_does_not_make_its_workers_look_constant(classes):
    case = sorted_crowd(0, classes)
    result = fit(case.labels, max_iter=30)
    assert not result.parameters.by_worker["constant"].any()
    assert case.accuracy(result.posterior) > 0.96


def test_a_throng_of_constant_workers_neither_takes_over_nor_gets_the_honest_warned():
    case = crowd(0, shared="constant", bad=75, workers=200, items=1000, accuracy=0.8)
    result, honest = fit(case.labels), fit(case.labels.select(case.labels.worker_index >= 75))
    doubted = np.isin(judge_workers(result).verdict, ["warn", "stop"])
    assert case.accuracy(result.posterior) > case.accuracy(honest.posterior) - 0.01
    assert doubted[75:].sum() <= 3
    assert doubted[:75].mean() > 0.8


@pytest.mark.parametrize("model", ["hierarchical", "spam-mixture", "easy-items"])
def test_large_matrices_are_sampled_only_when_asked_and_then_briefly(model, monkeypatch):
    labels = mixed_crowd(0, 10, 10, 0, 50).labels  # 1,000 cells
    monkeypatch.setattr(sampling, "_SAMPLED_CELLS", 100)
    plain, asked = fit(labels, model), fit(labels, model, sample=True)
    assert plain.draws is None
    assert "this is the fast fit" in plain.warnings[0]
    assert asked.draws.prevalence.shape[1] == 25
    assert "each chain has 25 draws" in asked.warnings[0]
    assert fit(labels, model, draws=30).draws.prevalence.shape[1] == 30
