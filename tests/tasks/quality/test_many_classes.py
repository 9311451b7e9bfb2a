"""Among many classes a guesser's stored matrix leans to the prior, so nothing may rest on it."""

import numpy as np
import pytest

from tasks.dashboards import worker_record
from tasks.quality.judging import earlier_records
from tests.support.making import do_hit, make_project, make_worker, score

pytestmark = pytest.mark.django_db


def test_a_guesser_carries_no_skill_to_the_next_project_and_is_expected_to_agree_with_nobody():
    classes, rng = [f"bird {n}" for n in range(20)], np.random.default_rng(0)
    first = make_project(items=30, config={"choices": classes}, labels_per_item=3, items_per_hit=30)
    good, other, guesser = (make_worker(first) for _ in range(3))
    for worker in (good, other):
        do_hit(worker, lambda item: classes[int(item.name[1:]) % 20])
    guesses = dict(zip((f"i{n}" for n in range(30)), rng.choice(classes, 30).tolist(), strict=True))
    do_hit(guesser, lambda item: guesses[item.name])
    score()

    second = make_project(first.owner)
    returning = [make_worker(second, each.name).pk for each in (good, guesser)]
    priors = earlier_records(second)
    rates = [priors[pk].trace() / priors[pk].sum() for pk in returning]
    assert rates == pytest.approx([0.97, 0.5], abs=0.03)

    scores, run = first.worker_scores.in_bulk(), first.runs.latest("pk")
    assert worker_record.compare(scores[good.pk], scores[guesser.pk], run).kappa.mean < 0.1
    assert worker_record.compare(scores[good.pk], scores[other.pk], run).kappa.mean > 0.85
