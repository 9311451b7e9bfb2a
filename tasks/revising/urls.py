from django.urls import path

from tasks.revising import api, pages
from tasks.web.addresses import PROJECT, WORK

page_routes = [
    path(WORK + "answers/", pages.answers, name="my-answers"),
    path(WORK + "answers/<int:handle>/", pages.answer, name="my-answer"),
]

api_routes = [
    path(PROJECT + "my-answers/", api.OwnAnswerListView.as_view(), name="my-answers"),
    path(PROJECT + "my-answers/<int:handle>/", api.OwnAnswerView.as_view(), name="my-answer"),
    path(PROJECT + "my-notes/<int:handle>/", api.OwnNoteView.as_view(), name="my-note"),
    path(PROJECT + "notes/", api.NoteListView.as_view(), name="notes"),
    path(
        PROJECT + "items/<int:item_id>/notes/read/", api.ReadNotesView.as_view(), name="read-notes"
    ),
    path(PROJECT + "revisions/", api.RevisionListView.as_view(), name="revisions"),
]
