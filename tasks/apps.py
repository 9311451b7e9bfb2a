from django.apps import AppConfig
from django.db.backends.signals import connection_created

from tasks.db import pooling


class TasksConfig(AppConfig):
    name = "tasks"

    def ready(self) -> None:
        from tasks.pipelines import announcing  # models cannot be imported sooner
        from tasks.projects import events

        connection_created.connect(pooling.adapt)
        events.looking.connect(announcing.look)
