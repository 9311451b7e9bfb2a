"""A project's time limit in the API, where a reply's number is never null."""

from typing import Any

from rest_framework import serializers

from tasks.db.validation import bounds
from tasks.models import Project


class TimeLimitField(serializers.IntegerField):
    """0 stands for no limit. A request may also say that with null."""

    def __init__(self) -> None:
        limits = bounds(Project, "time_limit_seconds") | {"min_value": 0}
        super().__init__(required=False, help_text="0 for no limit.", **limits)

    def get_attribute(self, instance: Project) -> int:
        return instance.time_limit_seconds or 0

    def run_validation(self, data: Any = serializers.empty) -> Any:
        return None if data is None else super().run_validation(data) or None
