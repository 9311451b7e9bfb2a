from django.utils import timezone

from tasks.models import Worker


def consent(worker: Worker) -> None:
    """Note when the worker agreed to the project's terms. The first time stands."""
    Worker.objects.filter(pk=worker.pk, consented_at=None).update(consented_at=timezone.now())
