from django import template
from django.db.models import QuerySet

from tasks.models import BulkChange, Project

register = template.Library()


@register.filter
def changes_under_way(project: Project) -> QuerySet[BulkChange]:
    return BulkChange.objects.touching(project.pk).unfinished()
