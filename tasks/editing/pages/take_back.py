"""Asking before an upload is taken back."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.views.decorators.http import require_POST

from tasks.editing.take_back import effects, running
from tasks.models import Project, Upload
from tasks.web.access import owner_only, user_of
from tasks.web.confirming import Question, confirm

_FACTS = {
    "deleted": "Items deleted",
    "withdrawn": "Items withdrawn",
    "emptied": "Items emptied",
    "kept": "Items kept",
    "restored": "Earlier items restored",
    "reverted": "Items whose columns are put back",
    "labels": "Labels deleted",
    "labels_restored": "Earlier labels restored",
    "gold_cleared": "Known answers cleared",
    "gold_restored": "Earlier known answers restored",
    "files": "Pictures and recordings",
}
_REMARKS = {
    "deleted": "Items go even if a later file repeated them, or gave them columns or gold.",
    "withdrawn": "Items that people have seen, or whose other labels need them, are withdrawn: "
    "they leave the results, and what was shown of them stays with its answers.",
    "emptied": "Items that other files have labelled keep those labels, and lose their content "
    "until you upload it again.",
    "kept": "Items that a later file has labelled or filled in are kept.",
    "reverted": "If an item has been seen with its corrected text, a successor gets the old one.",
    "labels": "Labels go even if a later file repeated them.",
    "gold_cleared": "Gold that has been changed again since stays.",
    "files": "Pictures and recordings are deleted, unless a remaining item names them.",
}


@owner_only
@require_POST
def take_back(request: HttpRequest, project: Project, upload_id: int) -> HttpResponse:
    upload = get_object_or_404(project.uploads, pk=upload_id)

    def ask() -> Question | None:
        running.check(upload)
        return None if upload.is_taken_back else _question(project, upload)

    def act(plan: None) -> str:
        running.take_back(upload, actor=user_of(request))
        is_over = upload.status == Upload.Status.TAKEN_BACK
        return f"“{upload.name}” is {'taken' if is_over else 'being taken'} back."

    return confirm(request, ask, act, back=reverse("upload", args=[project.pk]))


def _question(project: Project, upload: Upload) -> Question:
    losses, counts = effects.losses(project, upload), vars(effects.of(project, upload))
    facts = [(label, f"{counts[name]:,}") for name, label in _FACTS.items() if counts[name]]
    remarks = [remark for name, remark in _REMARKS.items() if counts[name]]
    if project.assignments.exists():
        remarks.append(
            "Work in hand can still be finished. Test results and decisions about workers stand"
            + ("." if project.unpaid else ", and so does all pay.")
        )
    if counts["labels"] and project.task.verified:
        remarks.append("Its texts are withdrawn from the project that judges them.")
    ending = "The scores follow. To undo this, you would have to upload the file again."
    text = " ".join(
        [*losses, *remarks, ending if facts else "The file added nothing that is left."]
    )
    facts.insert(0, ("File", upload.name))
    return Question("Take this file back?", text, "Take it back", facts, danger=True)
