"""What a change of classes does to a project's certificates."""

from annoplatform.kinds.class_map import ClassMap
from annoplatform.kinds.listed import ListedKind
from tasks.models import Certificate, DrawnItem, Project, User
from tasks.projects.class_history import Mover
from tasks.review.certificate import issuing


def outdates(task: ListedKind, change: ClassMap) -> bool:
    """Whether "right" would mean something else than when the sample was drawn."""
    return change.loses or (task.lists_units and bool(change.added))


def follow(project: Project, change: ClassMap, *, actor: User) -> None:
    """An outdated certificate stays in the classes that it had. Others take the new names."""
    mover = Mover(project, project.class_version - 1)
    if outdated := outdates(mover.task, change):
        issuing.give_up(project, actor=actor)
    for certificate in project.certificates.filter(ended_at=None, frozen_at__isnull=False):
        if certificate.left_at is not None:
            continue
        if outdated:
            certificate.frame["left_at"] = project.class_version - 1
        else:
            _rename(certificate, mover)
        certificate.save(update_fields=["frame", "basis"])


def _rename(certificate: Certificate, mover: Mover) -> None:
    """Its frozen labels, which may be millions, are renamed as they are read."""
    frame, basis, task, moves = certificate.frame, certificate.basis, mover.task, mover.change.moves
    frozen_with = frame.get("config", task.config)
    frame["config"] = frozen_with | {task.list_setting: task.listed}
    if not task.lists_units:
        frame["classes"] = [moves.get(name, name) for name in frame["classes"]]
        names = [moves.get(name, name) for name in basis["classes"]]
        basis["classes"] = task.listed if set(names) == set(task.listed) else names
    drawn = list(certificate.drawn.all())
    for each in drawn:
        each.labels, each.truth = mover.labels(each.labels), mover.labels(each.truth)
    DrawnItem.objects.bulk_update(drawn, ["labels", "truth"], batch_size=200)
