"""A private Valkey that listens on a unix socket only."""

from pathlib import Path

import redis

from seshat_web.embedded import binaries, sockets
from seshat_web.embedded.supervisor import Program


class Valkey:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    @property
    def url(self) -> str:
        return f"unix://{sockets.short_path(self._folder)}/valkey.sock"

    def is_ready(self) -> bool:
        try:
            with redis.Redis.from_url(self.url, retry=None) as client:
                return bool(client.ping())
        except redis.RedisError:
            return False

    def program(self) -> Program:
        options = ["--port", "0", "--unixsocket", "valkey.sock", "--appendonly", "yes", "--save", ""]
        return Program("valkey", [binaries.valkey_program(), *options], self.is_ready, popen={"cwd": self._folder})
