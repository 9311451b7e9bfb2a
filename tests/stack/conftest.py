"""The product as real processes, embedded or with Postgres, Redis and Celery."""

import shutil
from itertools import count

import pytest

from tests.support.installation import Installation
from tests.support.needs import missing
from tests.support.servers import Postgres, Redis, postgres_folder

_numbers = count()


@pytest.fixture(scope="session")
def postgres():
    if not postgres_folder():
        missing("Postgres")
    server = Postgres(durable=False)
    server.start()
    yield server
    server.remove()


@pytest.fixture
def redis():
    if not shutil.which("redis-server"):
        missing("Redis")
    server = Redis()
    server.start()
    yield server
    server.crash()


@pytest.fixture
def install(tmp_path, request):
    """install("sqlite" | "postgres" | "celery") makes an installation; nothing is running yet."""
    made = []

    def install_(mode, **environment):
        name = f"site{next(_numbers)}"
        if mode != "sqlite":
            environment["DATABASE_URL"] = request.getfixturevalue("postgres").new_database(name)
        if mode == "celery":
            environment["REDIS_URL"] = request.getfixturevalue("redis").url
        made.append(Installation(tmp_path / name, **environment))
        return made[-1]

    yield install_
    for site in made:
        site.close()
        print(site.log)
