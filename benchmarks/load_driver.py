"""Simulated workers for the load benchmark. They share its two cores, so they are kept light."""

import json
import random
import statistics
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from http.client import HTTPConnection, HTTPException
from typing import Any

WARM_UP = 4.0  # seconds


class Connection:
    """One kept-alive connection to a server on loopback."""

    def __init__(self, port: int, authorization: str) -> None:
        self._http = HTTPConnection("127.0.0.1", port, timeout=120)
        self._headers = {"Authorization": authorization, "Content-Type": "application/json"}
        self._used = 0.0

    def send(self, method: str, path: str, body: Any = None) -> Any:
        if time.monotonic() - self._used > 20:
            self._http.close()  # as a browser does, before the server's own idle limit
        try:
            self._http.request(method, path, json.dumps(body or {}).encode(), self._headers)
            response = self._http.getresponse()
            content = response.read()
        except (OSError, HTTPException):
            self._http.close()
            raise
        self._used = time.monotonic()
        if response.status >= 400:
            raise HTTPException(f"{response.status} {content[:80]!r}")
        return json.loads(content) if content else None


Work = Callable[[], Iterator[None]]  # a worker: each step is one HIT


def our_worker(connection: Connection, project: int) -> Work:
    """Right nine times in ten about whether an item's number is even."""

    def answer(item: dict[str, Any]) -> dict[str, Any]:
        even = int(item["data"]["text"]) % 2 == 0
        return {"item": item["id"], "value": "yes" if even == (random.random() < 0.9) else "no"}

    def work() -> Iterator[None]:
        hit = None
        while hit := hit or connection.send("POST", f"/api/v1/projects/{project}/assignments/"):
            body = {"answers": [answer(item) for item in hit["items"]]}
            hit = connection.send("POST", f"/api/v1/assignments/{hit['id']}/submit/", body)["next"]
            yield
        raise HTTPException("nothing was free")

    return work


@dataclass
class Outcome:
    seconds: float
    waits: list[float] = field(default_factory=list)
    errors: Counter[str] = field(default_factory=Counter)

    @property
    def rate(self) -> float:
        return len(self.waits) / self.seconds

    def cells(self) -> str:
        cuts = statistics.quantiles(self.waits, n=20)
        errors = f"{self.errors.total()} {dict(self.errors)}" if self.errors else "0"
        return f"{self.rate:.1f} | {cuts[9] * 1e3:.0f} | {cuts[18] * 1e3:.0f} | {errors}"


def drive(workers: Sequence[Work], seconds: float, pause: float = 0.0) -> Outcome:
    """Run the workers, each resting `pause` seconds between HITs on average."""
    return drive_during(workers, lambda: time.sleep(seconds), pause)


def drive_during(workers: Sequence[Work], act: Callable[[], object], pause: float = 0.0) -> Outcome:
    """The same, for as long as `act` takes."""
    outcome, stop = Outcome(0.0), threading.Event()
    opens = time.monotonic() + WARM_UP

    def run(work: Work) -> None:
        steps = work()
        stop.wait(random.uniform(0, pause))
        while not stop.is_set():
            started = time.monotonic()
            try:
                next(steps)
            except (OSError, HTTPException) as error:
                outcome.errors[str(error)] += 1
                steps = work()
                stop.wait(0.5)
                continue
            if opens <= (now := time.monotonic()) and not stop.is_set():
                outcome.waits.append(now - started)
            stop.wait(pause * random.uniform(0.5, 1.5))

    threads = [threading.Thread(target=run, args=[work]) for work in workers]
    for thread in threads:
        thread.start()
    time.sleep(max(0, opens - time.monotonic()))
    try:
        act()
    finally:
        outcome.seconds = time.monotonic() - opens
        stop.set()
    for thread in threads:
        thread.join()
    return outcome
