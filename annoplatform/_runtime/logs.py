"""Keeping secrets and noise out of the log."""

import logging
from typing import Any


class Discreet(logging.Filter):
    """Django names a failed request by its path, and the path of a link is a password."""

    def filter(self, record: logging.LogRecord) -> bool:
        request: Any = getattr(record, "request", None)
        if not record.name.startswith("django.") or not hasattr(request, "path"):
            return True
        if record.name == "django.security.DisallowedHost":
            # Any scanner causes this, and Django's advice names a setting that we fill in.
            record.msg = (
                "Refused a request for the host %r, which is not in ANNO_URL or ANNO_HOSTS."
            )
            record.args, record.exc_info = (request.META.get("HTTP_HOST", ""),), None
            record.levelno, record.levelname = logging.WARNING, "WARNING"
        elif isinstance(record.args, tuple):
            route = f"/{request.resolver_match.route}" if request.resolver_match else "?"
            # Django has escaped the arguments by now.
            path = request.path.encode("unicode_escape").decode()
            record.args = tuple(route if each == path else each for each in record.args)
        return True
