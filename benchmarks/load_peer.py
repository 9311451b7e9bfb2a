"""Label Studio under the same load: on the same Postgres, behind the same web server."""

import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from load_driver import Connection, Outcome, Work, drive

from tests.support.servers import Postgres, eventually, free_port, listening

_QUIET = {
    "COLLECT_ANALYTICS": "false",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
    "LATEST_VERSION_CHECK": "false",
    "FEATURE_FLAGS_OFFLINE": "true",
    "LOG_LEVEL": "ERROR",
}
_ACCOUNTS = """
import django, sys
django.setup()
from django.core.management import call_command
from organizations.models import Organization
from users.models import User
call_command("migrate", verbosity=0)
team = None
for n in range(int(sys.argv[1])):
    user = User.objects.create_user(email=f"w{n}@example.org", password=None)
    team = team or Organization.create_organization(created_by=user, legacy_api_tokens_enabled=True)
    team.add_user(user)
    user.active_organization = team
    user.save()
    print("TOKEN", user.auth_token.key)
"""
_CONFIG = (
    '<View><Text name="text" value="$text"/><Choices name="even" toName="text">'
    '<Choice value="yes"/><Choice value="no"/></Choices></View>'
)


def measure_label_studio(
    venv: Path, postgres: Postgres, folder: Path, workers: int, items: int, seconds: float
) -> Outcome:
    """It is installed into `venv` unless that exists."""
    if not venv.exists():
        subprocess.run([sys.executable, "-m", "venv", venv], check=True)
        subprocess.run([venv / "bin/pip", "-q", "install", "label-studio", "granian"], check=True)
    postgres.new_database("peer")
    environment = os.environ | _QUIET
    environment |= {
        "PYTHONPATH": str(next(venv.glob("lib/*/site-packages/label_studio"))),
        "DJANGO_SETTINGS_MODULE": "core.settings.label_studio",
        "DJANGO_DB": "postgresql",
        "POSTGRE_USER": "anno",
        "POSTGRE_NAME": "peer",
        "POSTGRE_HOST": "127.0.0.1",
        "POSTGRE_PORT": str(postgres.port),
        "LABEL_STUDIO_BASE_DATA_DIR": str(folder),
        "LABEL_STUDIO_ENABLE_LEGACY_API_TOKEN": "true",
    }
    command = [venv / "bin/python", "-c", _ACCOUNTS, str(workers)]
    printed = subprocess.check_output(command, env=environment, cwd=folder, text=True)
    tokens = [line.split()[1] for line in printed.splitlines() if line.startswith("TOKEN")]
    port = free_port()
    options = f"--interface wsgi --port {port} --workers 2 --blocking-threads 6 --no-log".split()
    command = [venv / "bin/granian", *options, "core.wsgi:application"]
    server = subprocess.Popen(command, env=environment, cwd=folder, start_new_session=True)
    try:
        eventually(lambda: listening(port), 120)
        connections = [Connection(port, f"Token {token}") for token in tokens]
        project = _open_project(connections[0], items)
        return drive([_worker(connection, project) for connection in connections], seconds)
    finally:
        os.killpg(server.pid, signal.SIGKILL)
        server.wait()


def _open_project(owner: Connection, items: int) -> int:
    settings = {"title": "Numbers", "label_config": _CONFIG, "maximum_annotations": 3}
    project = owner.send("POST", "/api/projects/", settings)["id"]
    owner.send("POST", f"/api/projects/{project}/import", [{"text": str(n)} for n in range(items)])
    return project


def _worker(connection: Connection, project: int) -> Work:
    result = {"from_name": "even", "to_name": "text", "type": "choices"}
    body = {"result": [result | {"value": {"choices": ["yes"]}}]}

    def work() -> Iterator[None]:
        while True:
            task = connection.send("GET", f"/api/projects/{project}/next/")
            connection.send("POST", f"/api/tasks/{task['id']}/annotations/", body)
            yield

    return work
