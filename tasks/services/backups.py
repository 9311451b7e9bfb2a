"""The whole installation in one zip file, which restores to either database.

It holds `manifest.json` (the migrations applied and the secret key), `tables/NAME.jsonl` (the
column names, then a row a line) and `media/`.
"""

import base64
import json
import os
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import IO, Any

from django.apps import apps
from django.apps.registry import Apps
from django.conf import settings
from django.core.management.color import no_style
from django.db import connection, models, transaction
from django.db.migrations.executor import MigrationExecutor

from annoplatform.errors import InputError
from tasks.models import User

FORMAT = 1
_BATCH = 2_000
_PASSING = {"tasks.lease", "tasks.jobstatus"}  # they describe processes, not data


def back_up(path: Path) -> None:
    """Safe while serving. An earlier file at `path` is replaced only by a complete one."""
    leaves = MigrationExecutor(connection).loader.graph.leaf_nodes()
    manifest = {"format": FORMAT, "migrations": leaves, "secret_key": settings.SECRET_KEY}
    try:
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            draft = Path(folder, "backup")
            draft.touch(mode=0o600)
            with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                archive.writestr("manifest.json", json.dumps(manifest))
                _write_tables(archive)
                _write_media(archive)
            with draft.open("rb") as written:
                os.fsync(written.fileno())
            draft.replace(path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error


def _tables(registry: Apps) -> dict[str, Any]:
    """The models to carry over, by their file's name. A link worker's session is their account."""
    return {
        f"tables/{model._meta.label_lower}.jsonl": model
        for model in registry.get_models()
        if model._meta.app_label in ("tasks", "sessions")
        and model._meta.label_lower not in _PASSING
    }


@contextmanager
def _snapshot() -> Iterator[None]:
    """Read every table as of one moment, holding up no writer."""
    if connection.vendor == "postgresql":
        with transaction.atomic(durable=True):
            connection.cursor().execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
            yield
        return
    connection.cursor().execute("BEGIN DEFERRED")  # atomic() would take the write lock
    try:
        yield
    finally:
        connection.cursor().execute("ROLLBACK")


def _write_tables(archive: zipfile.ZipFile) -> None:
    with _snapshot():
        for name, model in _tables(apps).items():
            columns = [field.attname for field in model._meta.concrete_fields]
            rows = model._base_manager.order_by("pk").values_list(*columns).iterator(_BATCH)
            with archive.open(name, "w", force_zip64=True) as file:
                file.write(_line(columns))
                while batch := list(islice(rows, _BATCH)):
                    file.write(b"".join(map(_line, batch)))


def _line(row: Any) -> bytes:
    return json.dumps(row, default=_as_text).encode() + b"\n"


def _as_text(value: Any) -> str:
    """Bytes, times and decimals in the forms that their fields' `to_python` reads."""
    return base64.b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)


def _write_media(archive: zipfile.ZipFile) -> None:
    root = Path(settings.MEDIA_ROOT)
    for file in sorted(root.rglob("*")):
        try:
            if file.is_file():
                archive.write(file, f"media/{file.relative_to(root)}", zipfile.ZIP_STORED)
        except FileNotFoundError:
            continue  # an upload that was cleared away meanwhile


def restore(path: Path) -> None:
    """Fill an empty installation. A backup from an earlier release is migrated as it is loaded."""
    if User.objects.exists():
        raise InputError(
            "This installation already has accounts, and a restore overwrites nothing. "
            "Restore into a new data folder, and on Postgres into a new database."
        )
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = json.loads(archive.read("manifest.json"))
            if damaged := archive.testzip():
                raise zipfile.BadZipFile(f"{damaged} is damaged")
            _load(archive, manifest)
    except OSError as error:
        raise InputError(f"Cannot restore {path}: {error.strerror}.") from error
    except (zipfile.BadZipFile, zlib.error, KeyError, json.JSONDecodeError) as error:
        raise InputError(f"{path} is not a whole annoplatform backup: {error}.") from error


def _load(archive: zipfile.ZipFile, manifest: dict[str, Any]) -> None:
    executor = MigrationExecutor(connection)
    targets = [tuple(target) for target in manifest["migrations"]]
    if manifest["format"] > FORMAT or not set(targets) <= set(executor.loader.graph.nodes):
        raise InputError("The backup comes from a newer release. Upgrade annoplatform first.")
    try:
        executor.migrate(targets)
        tables = _tables(executor.loader.project_state(targets).apps)
        with transaction.atomic():
            for name, model in tables.items():
                with archive.open(name) as file:
                    _load_table(model, file)
            for statement in connection.ops.sequence_reset_sql(no_style(), list(tables.values())):
                connection.cursor().execute(statement)
            media = [name for name in archive.namelist() if name.startswith("media/")]
            archive.extractall(settings.DATA_DIR, media)
            (settings.DATA_DIR / "secret-key").touch(mode=0o600)
            (settings.DATA_DIR / "secret-key").write_text(manifest["secret_key"])
    finally:
        MigrationExecutor(connection).migrate(executor.loader.graph.leaf_nodes())
    connection.cursor().execute("ANALYZE")


def _load_table(model: Any, file: IO[bytes]) -> None:
    fields = [model._meta.get_field(name) for name in json.loads(file.readline())]
    for field in fields:
        if isinstance(field, models.DateField):  # or bulk_create would stamp the present time
            field.auto_now = field.auto_now_add = False
    model._base_manager.all().delete()
    while lines := list(islice(file, _BATCH)):
        model._base_manager.bulk_create(
            model(**{f.attname: _value(f, cell) for f, cell in zip(fields, row, strict=True)})
            for row in map(json.loads, lines)
        )


def _value(field: "models.Field[Any, Any]", cell: Any) -> Any:
    if cell is None and not field.null:
        return models.Value(None, models.JSONField())  # JSON's null, not the database's
    return None if cell is None else field.to_python(cell)
