"""The services of docker-compose.yml as plain processes, with their own commands, settings and health checks.

Only what a container would provide is replaced: host names and ports by loopback ports, and volumes by folders.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path

import psycopg

from seshat_web.embedded import binaries
from seshat_web.embedded.postgres import Postgres
from seshat_web.embedded.supervisor import Program, Supervisor
from tests.browser.instance import ROOT
from tests.warehouse import free_port


def read_compose(program, folder, settings):
    """Runs `docker-compose config` on a copy of the file, with `settings` as the .env beside it."""
    shutil.copy(ROOT / "docker-compose.yml", folder)
    (folder / ".env").write_text("".join(f"{name}={value}\n" for name, value in settings.items()))
    apart = {"HOME": str(folder), "DOCKER_HOST": f"unix://{folder}/none"}  # from any Docker on this machine
    command = [program, "--project-name=seshat", "config", "--format=json"]
    return subprocess.run(command, cwd=folder, env=apart, capture_output=True, text=True)


def image():
    """The instructions of the Dockerfile's last stage, by name."""
    stage = (ROOT / "Dockerfile").read_text().replace("\\\n", "").rpartition("FROM ")[2]
    return dict(line.split(" ", 1) for line in stage.splitlines()[1:] if line)


class Containers(ExitStack):
    def __init__(self, services, folder):
        super().__init__()
        self.services, self.folder = services, folder
        self.ports = {name: free_port() for name in services}
        self.supervisor = self.enter_context(Supervisor(folder))
        self._path = os.pathsep.join(map(str, self._programs()))

    def copy(self, service, name):
        """As `--scale` does."""
        self.services[name], self.ports[name] = self.services[service], free_port()

    def start(self, name):
        """Does not wait for the service to be healthy."""
        service = self.services[name]
        command = self._here(name, service.get("command") or json.loads(image()["CMD"]))
        if command[0] == "postgres":
            self._start_postgres(name, command[1:])
            return
        if command[0] == "valkey-server":
            command += ["--bind", "127.0.0.1", "--port", str(self.ports[name])]
        self.supervisor.start(Program(name, command, popen=self._process(name)))

    def wait_until_healthy(self, *names):
        for name in names:
            self.supervisor.wait_until(partial(self.is_healthy, name), name)

    def is_healthy(self, name):
        kind, *command = self._here(name, self.services[name]["healthcheck"]["test"])
        if command[0] == "valkey-cli":
            command[1:1] = "-p", str(self.ports[name])
        command = ["sh", "-c", *command] if kind == "CMD-SHELL" else command
        return subprocess.run(command, capture_output=True, **self._process(name)).returncode == 0

    def run(self, name, *command, stdin=""):
        """As `docker compose run` does."""
        command = command or self.services[name]["command"]
        done = subprocess.run(command, input=stdin, capture_output=True, text=True, **self._process(name))
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def environment(self, name):
        service = self.services[name]
        found = dict(pair.split("=", 1) for pair in image()["ENV"].split()) if "build" in service else {}
        volumes = {one["target"]: str(self.folder / one["source"]) for one in service.get("volumes", ())}
        if home := found.get("SESHAT_WEB_HOME"):
            found["SESHAT_WEB_HOME"] = volumes[home]
        for key, value in service.get("environment", {}).items():
            found[key] = re.sub(r"(?<=[@/])(postgres|sandbox|valkey)(:6379)?(?=/)", self._address, value)
        return found | {"PATH": self._path, "PYTHONPATH": str(ROOT), "HOME": str(self.folder / name)}

    def _address(self, host):
        return f"127.0.0.1:{self.ports[host[1]]}"

    def _here(self, name, command):
        exposed = rf"(0\.0\.0\.0|127\.0\.0\.1):{image()['EXPOSE']}"
        return [re.sub(exposed, f"127.0.0.1:{self.ports[name]}", word) for word in command]

    def _process(self, name):
        (self.folder / name).mkdir(exist_ok=True)
        port = {} if "build" in self.services[name] else {"PGPORT": str(self.ports[name])}
        return {"cwd": self.folder / name, "env": self.environment(name) | port}

    def _programs(self):
        """The folders on the PATH. A checkout is not installed, so its command is written as pip would."""
        (scripts := self.folder / "bin").mkdir()
        for name, target in tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["scripts"].items():
            module, function = target.split(":")
            call = f"import sys, {module}; sys.exit({module}.{function}())"
            (scripts / name).write_text(f'#!/bin/sh\nexec "{sys.executable}" -c "{call}" "$@"\n')
            (scripts / name).chmod(0o755)
        servers = binaries.postgres_folder(None), binaries.valkey_program().parent
        return scripts, Path(sys.executable).parent, *servers, os.environ["PATH"]

    def _start_postgres(self, name, options):
        """As the image's entry point does: a superuser with a password, and a database of the same name."""
        given, folder = self.services[name]["environment"], self._process(name)["cwd"]
        server = Postgres(folder, self.ports[name])
        part = self.enter_context(server.program(listen_addresses="127.0.0.1", fsync="off"))
        (folder / "cluster/data/pg_hba.conf").write_text("local all all trust\nhost all all all scram-sha-256\n")
        self.supervisor.start(replace(part, name=name, command=[*part.command, *options]))
        with psycopg.connect(server.superuser_url, autocommit=True) as connection:
            if user := given.get("POSTGRES_USER"):
                connection.execute(f"CREATE ROLE {user} LOGIN SUPERUSER")
                connection.execute(f"CREATE DATABASE {user}")
            connection.execute(f"ALTER ROLE {user or 'postgres'} PASSWORD '{given['POSTGRES_PASSWORD']}'")
