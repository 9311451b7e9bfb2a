"""The data folder, which holds the secret key, uploads and the SQLite database."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from annoplatform.errors import InputError


def data_path(named: Path | None = None) -> Path:
    """Where the folder is, whether or not it exists."""
    return Path(named or os.environ.get("ANNO_DATA") or "anno-data").expanduser().resolve()


def data_folder() -> Path:
    folder = data_path()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot use {folder} as the data folder: {error.strerror}.") from error
    return folder


def secret_key(folder: Path) -> str:
    """Read the installation's key, making it on the first start."""
    path = folder / "secret-key"
    if not path.exists():
        # Linked into place whole, since several processes may start at once.
        with tempfile.NamedTemporaryFile("w", dir=folder) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            os.link(draft.name, path)
    return path.read_text().strip()
