"""Works an instance from outside, as a script would."""

import time
from contextlib import suppress

import psutil
import requests


def until(condition):
    deadline = time.monotonic() + 180
    while not (result := condition()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.2)
    return result


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


class Api:
    def __init__(self, url, token):
        self.root, self.headers = f"{url}/api/v1", {"Authorization": f"Bearer {token.strip()}"}

    def send(self, method, path, body=None):
        return requests.request(method, self.root + path, json=body, headers=self.headers, timeout=120)

    def __call__(self, method, path, body=None):
        reply = self.send(method, path, body)
        assert reply.ok, reply.text
        return reply.json()

    def add_table(self, name, connection="dw"):
        """Returns the job that profiles it."""
        return self("POST", "/tables", {"connection": connection, "table": f"bronze.{name}"})["job"]

    def ending(self, job):
        """None until the job has ended."""
        status = self("GET", f"/jobs/{job}")
        return None if status["state"] in ("queued", "running") else status

    def gate(self, table):
        """Waits for the table's jobs."""
        return until(lambda: not (gate := self("GET", f"/tables/{table}/gate"))["working"] and gate)
