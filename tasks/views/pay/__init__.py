"""Pay, for the requester and for the worker, and the way in from Prolific and back."""

from django.urls import path

from tasks.views.pay import batches, earnings, prolific, review, settings, summary

_PAY = "projects/<int:project_id>/pay/"
_WORK = "work/<int:project_id>/"
urlpatterns = [
    path(_PAY, summary.summary, name="pay"),
    path(_PAY + "top-up/", summary.top_up, name="top-up"),
    path(_PAY + "bonuses/", summary.settle_bonuses, name="settle-bonuses"),
    path(_PAY + "workers/<int:worker_id>/", summary.worker, name="worker-pay"),
    path(_PAY + "review/", review.review, name="pay-review"),
    path(_PAY + "review/approve/", review.approve, name="approve-hits"),
    path(_PAY + "review/<int:assignment_id>/", review.hit, name="review-hit"),
    path(_PAY + "batches/", batches.batches, name="payouts"),
    path(_PAY + "batches/<int:batch_id>/", batches.close, name="close-batch"),
    path(_PAY + "batches/<int:batch_id>/<str:name>", batches.file, name="batch-file"),
    path(_PAY + "settings/", settings.pay, name="pay-settings"),
    path(_PAY + "prolific/", settings.prolific, name="prolific-settings"),
    path("earnings/", earnings.all_projects, name="earnings"),
    path(_WORK + "earnings/", earnings.one_project, name="project-earnings"),
    path(_WORK + "earnings/<int:assignment_id>/appeal/", earnings.appeal, name="appeal"),
    path("prolific/<int:project_id>/", prolific.enter, name="prolific-entry"),
    path(_WORK + "back-to-prolific/", prolific.leave, name="prolific-exit"),
]
