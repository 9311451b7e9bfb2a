"""The Celery application. Its messages only say "look for work", so losing one costs nothing."""

import os

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "annoplatform.settings")

app = Celery("annoplatform", broker=os.environ.get("REDIS_URL") or None, include=["tasks.jobs"])
app.conf.update(
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_prefetch_multiplier=1,
)
