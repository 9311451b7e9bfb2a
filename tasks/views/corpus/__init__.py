"""Using and documenting the corpus: evaluation, training data, audits, versions, the data card."""

from django.urls import path

from tasks.views.corpus import audit, card, evaluate, training, versions

_PROJECT = "projects/<int:project_id>/"
urlpatterns = [
    path(_PROJECT + "evaluate/", evaluate.evaluate, name="evaluate"),
    path(_PROJECT + "training/", training.training, name="training"),
    path(_PROJECT + "audit/", audit.audit, name="audit"),
    path(_PROJECT + "analyses/<int:analysis_id>.json", evaluate.as_json, name="analysis-json"),
    path(_PROJECT + "data-card/", card.page, name="data-card"),
    path(_PROJECT + "data-card/README.md", card.download, name="data-card-file"),
    path(_PROJECT + "versions/", versions.versions, name="instruction-versions"),
]
