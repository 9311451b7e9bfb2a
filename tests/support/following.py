"""A program that follows a project, and a receiver of webhooks on loopback."""

import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tasks.models import Item
from tasks.pipelines import results
from tasks.projects import progress


class Follower:
    """It knows of the project only what `results/` has told it."""

    def __init__(self, project):
        self.project, self.cursor, self.known = project, "", {}

    def poll(self):
        """The changes, by item."""
        changes = {}
        for page in results.pages_from(self.project, results.read(self.project, self.cursor)):
            changes |= {row["item"]: row for row in page.results}
            self.cursor = page.cursor
        self.known |= changes
        return changes

    def check(self):
        """After a poll, it knows each item as the database has it."""
        self.poll()
        items = self.project.items.committed().current()
        finished = set(items.finished().values_list("name", flat=True))
        if progress.scores_are_behind(self.project):  # a finish is told with its label
            finished &= {name for name, row in self.known.items() if row["finished"]}
        stored = items.values_list("name", "score__label", "score__confidence")
        told = {
            name: (row["label"], row["confidence"], row["finished"])
            for name, row in self.known.items()
            if not row["withdrawn"]
        }
        true = {name: (*estimate, name in finished) for name, *estimate in stored}
        for name in items.filter(state=Item.State.PENDING).values_list("name", flat=True):
            told[name] = true[name]
        assert told == true


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.requests.append((self.path, dict(self.headers), body))
        if self.path == "/drip":
            self.server.dripping.set()
            with suppress(OSError):
                self.wfile.write(b"HTTP/1.1 200 OK\r\nX-Slow: ")
                while not self.server.released.wait(0.02):
                    self.wfile.write(b"a")
                self.wfile.write(b"\r\n\r\n")
            return
        self.send_response(self.server.status, "PRIVATE")
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        with suppress(OSError):
            self.wfile.write(b"PRIVATE")

    def log_message(self, *_):
        pass


class Receiver(ThreadingHTTPServer):
    """It answers with `status`. At /drip it sends a byte at a time until it is `released`."""

    def __init__(self):
        self.status, self.requests = 204, []
        self.dripping, self.released = threading.Event(), threading.Event()
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"


@contextmanager
def receiving(tls=None):
    with Receiver() as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.released.set()
            server.shutdown()
