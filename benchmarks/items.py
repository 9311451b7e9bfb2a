"""The item list and the adjudication queue of a large project: time and queries of each page.

python benchmarks/items.py [ITEMS] [--postgres]

Builds 1,000,000 items with made-up scores in a throwaway database. The last column is a ratio to
the same page of a project of 1,000 items, in the same run and database.
"""

import os
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import django
import numpy as np
from dashboards import insert

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

PAGES = {
    "first page": "items/",
    "page 200": "items/?start=9950",
    "by label": "items/?label=no",
    "least confident first": "items/?order=least-confident",
    "hardest first, by label": "items/?order=hardest&label=no",
    "a narrow band of confidence": "items/?confidence_from=60&confidence_to=60.1",
    "gold only": "items/?status=gold",
    "search, a common word": "items/?search=word7",
    "search, no match": "items/?search=absent",
    "a label that no item has": "items/?label=other",
    "adjudication": "adjudication/?queue=uncertain",
    "data card": "data-card/",
}


def build(owner: Any, size: int) -> Any:
    from django.core.management.color import no_style
    from django.db import connection

    from tasks.models import Item, ItemScore
    from tests.support.making import make_project

    project = make_project(owner, items=1, config={"choices": ["yes", "no", "other"]})
    start, rng = project.items.get().pk + 1, np.random.default_rng(0)
    text = '{"text": "A sentence of about the usual length, which holds word%d somewhere in it."}'
    insert(
        Item(project=project, wanted=3, taken=3, collected=3, handle=0),
        ["id", "name", "data"],
        [(start + n, f"n{n}", text % (n % 997)) for n in range(size)],
    )
    labels, sure = rng.choice(["yes", "no"], size).tolist(), 1 - rng.beta(0.4, 3, size) / 2
    unit = [["yes", 1, [1, 0, 0], None]]
    insert(
        ItemScore(project=project, n_labels=3, units=unit, revision=0, fingerprint=0),
        ["item_id", "label", "confidence", "difficulty"],
        list(
            zip(range(start, start + size), labels, sure.tolist(), (1 - sure).tolist(), strict=True)
        ),
    )
    for statement in connection.ops.sequence_reset_sql(no_style(), [Item]):
        connection.cursor().execute(statement)
    return project


def measure(project: Any) -> dict[str, tuple[float, int]]:
    """SQLite works in this process, so CPU time covers it; Postgres needs the clock."""
    from django.db import connection
    from django.test.utils import CaptureQueriesContext

    from tests.support.making import signed_in

    clock = time.process_time if connection.vendor == "sqlite" else time.perf_counter
    client, found = signed_in(project.owner), {}
    for name, address in PAGES.items():
        times = []
        for _ in range(2):
            started = clock()
            with CaptureQueriesContext(connection) as queries:
                reply = client.get(project.get_absolute_url() + address, SERVER_NAME="localhost")
            times.append(clock() - started)
            assert reply.status_code == 200, address
        found[name] = min(times), len(queries)
    return found


def main(size: int) -> None:
    from django.core.management import call_command

    from tests.support.making import make_user

    call_command("migrate", verbosity=0)
    owner = make_user()
    small = measure(build(owner, 1_000))
    large = measure(build(owner, size))
    print("| page | ms | queries | × the small project's time |\n|---|---|---|---|")
    for name, (seconds, queries) in large.items():
        print(f"| {name} | {seconds * 1000:.0f} | {queries} | {seconds / small[name][0]:.1f} |")


if __name__ == "__main__":
    with ExitStack() as stack:
        os.environ.pop("DATABASE_URL", None)
        os.environ.pop("REDIS_URL", None)
        os.environ["ANNO_DATA"] = stack.enter_context(tempfile.TemporaryDirectory())
        os.environ["DJANGO_SETTINGS_MODULE"] = "annoplatform.settings"
        if "--postgres" in sys.argv:
            from tests.support.servers import Postgres

            server = Postgres(durable=False)
            stack.callback(server.remove)
            server.start()
            os.environ["DATABASE_URL"] = server.url
        django.setup()
        main(next((int(word) for word in sys.argv[1:] if word.isdigit()), 1_000_000))
