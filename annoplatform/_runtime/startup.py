"""Loading Django for a command, with the database ready for use."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from annoplatform.errors import InputError

_MIGRATION_LOCK = 0x616E6E6F  # any number that all our processes agree on


def load_django(data: Path | None = None) -> None:
    if data is not None:
        os.environ["ANNO_DATA"] = str(data)
    os.environ["DJANGO_SETTINGS_MODULE"] = "annoplatform.settings"
    # Each process does one job, so NumPy's own threads would only take cores from the others.
    for library in ("OMP", "OPENBLAS", "MKL"):
        os.environ.setdefault(f"{library}_NUM_THREADS", "1")
    import django

    django.setup()


def open_installation(data: Path | None) -> None:
    """Load Django, and bring the database up to this release's schema."""
    load_django(data)
    from django.core.management import call_command
    from django.db import DatabaseError, connection
    from django.db.migrations.executor import MigrationExecutor

    try:
        with _only_migrator():
            executor = MigrationExecutor(connection)
            graph = executor.loader.graph
            if unknown := set(executor.loader.applied_migrations) - set(graph.nodes):
                raise InputError(
                    f"The database comes from a newer release (it has {max(unknown)[1]}). "
                    "Upgrade annoplatform to open it."
                )
            if executor.migration_plan(graph.leaf_nodes()):
                call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
    except DatabaseError as error:
        raise InputError(f"Cannot use the database: {error}") from error


@contextmanager
def _only_migrator() -> Iterator[None]:
    """Servers often start together, and only one may migrate."""
    from django.conf import settings
    from django.db import connection

    with (settings.DATA_DIR / "migration.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        try:
            if connection.vendor == "postgresql":
                connection.cursor().execute("SELECT pg_advisory_lock(%s)", [_MIGRATION_LOCK])
            yield
        finally:
            connection.close()  # which releases the advisory lock
