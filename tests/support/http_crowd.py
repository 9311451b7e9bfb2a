"""Simulated workers that label over HTTP with no pause, and retry as the worker's page does."""

import threading
import time
from collections import Counter

import httpx

from tests.support.installation import right_answers
from tests.support.servers import eventually


class Crowd:
    """`clients` maps a worker's name to their API client. Use it in a `with` block."""

    def __init__(self, clients, project, pause=0.0):
        self.acknowledged = []  # (worker, item's text) for every answer whose submit succeeded
        self.hits = Counter()
        self.failures = []
        self._project, self._pause = project, pause
        self._stop = threading.Event()
        self._threads = [
            threading.Thread(target=self._work, args=pair, daemon=True) for pair in clients.items()
        ]

    def __enter__(self):
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_):
        self._stop.set()
        for thread in self._threads:
            thread.join(60)

    def wait_for_progress(self, hits=10):
        goal = self.hits.total() + hits
        eventually(lambda: self.hits.total() >= goal, what="the crowd to get on")

    def _work(self, name, client):
        hit = None
        while not self._stop.is_set():
            hit = hit or self._post(client, f"projects/{self._project}/assignments/")
            time.sleep(self._pause if hit else 0.2)
            if hit:
                reply = self._post(client, f"assignments/{hit['id']}/submit/", right_answers(hit))
                self.acknowledged += [(name, item["data"]["text"]) for item in hit["items"]]
                self.hits[name] += 1
                hit = reply["next"]

    def _post(self, client, path, body=None):
        while True:
            try:
                response = client.post(path, json=body)
                if response.is_success:
                    return response.json() if response.content else None
                self.failures.append(response.status_code)
            except httpx.TransportError as error:
                self.failures.append(type(error).__name__)
            time.sleep(0.2)
