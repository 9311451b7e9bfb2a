from tasks.models import ItemScore
from tasks.reports.progress import current_run, progress, stored_labels
from tests.support.making import do_hit, make_project, make_worker, score


def test_a_refit_scores_every_labelled_item_and_worker():
    project = make_project(items=10)
    for _ in range(3):
        do_hit(make_worker(project), lambda item: "yes" if item.data["text"] < "text 5" else "no")
    score()
    assert current_run(project).n_labels == stored_labels(project) == 30
    assert ItemScore.objects.get(item__name="i0").label == "yes"
    assert ItemScore.objects.get(item__name="i9").label == "no"
    assert project.worker_scores.count() == 3
    assert progress(project).complete
