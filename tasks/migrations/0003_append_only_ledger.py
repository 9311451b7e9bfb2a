"""The database refuses to change or delete a ledger entry.

SQLite drops a table's triggers when Django rebuilds it, so a later migration that alters the
ledger must call `protect` again.
"""

from typing import Any

from django.db import migrations

_MESSAGE = "The ledger is only ever added to."
_POSTGRES = [
    "CREATE OR REPLACE FUNCTION ledger_refuses() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN "
    f"RAISE EXCEPTION '{_MESSAGE}' USING ERRCODE = 'restrict_violation'; END $$",
    "CREATE TRIGGER ledger_refuses BEFORE UPDATE OR DELETE ON tasks_ledgerentry "
    "FOR EACH ROW EXECUTE FUNCTION ledger_refuses()",
]
_SQLITE = [
    f"CREATE TRIGGER IF NOT EXISTS ledger_refuses_{verb} BEFORE {verb} ON tasks_ledgerentry "
    f"BEGIN SELECT RAISE(ABORT, '{_MESSAGE}'); END"
    for verb in ("update", "delete")
]


def protect(apps: Any, schema_editor: Any) -> None:
    for statement in _SQLITE if schema_editor.connection.vendor == "sqlite" else _POSTGRES:
        schema_editor.execute(statement)


def unprotect(apps: Any, schema_editor: Any) -> None:
    if schema_editor.connection.vendor == "sqlite":
        for verb in ("update", "delete"):
            schema_editor.execute(f"DROP TRIGGER ledger_refuses_{verb}")
    else:
        schema_editor.execute("DROP FUNCTION ledger_refuses CASCADE")


class Migration(migrations.Migration):
    dependencies = [("tasks", "0002_cache_table")]
    operations = [migrations.RunPython(protect, unprotect)]
