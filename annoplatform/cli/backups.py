"""The commands that save and bring back a whole installation."""

import os
from pathlib import Path

from annoplatform._runtime.startup import open_installation
from annoplatform.cli.serving import Data
from annoplatform.errors import InputError


def backup(file: Path, data: Data = None) -> None:
    """Save the database, the media and the secret key in one file. Safe while serving."""
    folder = data or Path("anno-data")
    if not os.environ.get("DATABASE_URL") and not (folder.expanduser() / "db.sqlite3").exists():
        raise InputError(f"There is no installation in {folder}. Name its folder with --data.")
    open_installation(data)
    from tasks.services import backups

    backups.back_up(file)
    print(f"Saved {file}. It holds the secret key and all accounts, so keep it private.")


def restore(file: Path, data: Data = None) -> None:
    """Fill a new installation, on SQLite or Postgres, from a backup."""
    open_installation(data)
    from tasks.services import backups

    backups.restore(file)
    print(f"Restored {file}. Start the server now, or restart it if it is running.")
