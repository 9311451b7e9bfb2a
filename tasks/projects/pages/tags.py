from django import template

from tasks.models import BulkChange, Project
from tasks.projects import bulk_changes

register = template.Library()


@register.filter
def changes_under_way(project: Project) -> list[tuple[BulkChange, str]]:
    """Each with its trouble."""
    changes = BulkChange.objects.touching(project.pk).unfinished()
    return [(change, bulk_changes.trouble(change)) for change in changes]


register.filter(bulk_changes.can_stop)
