"""The commands in a Python from which the names that Windows lacks are removed. This is not Windows itself."""

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

import openpyxl
import pytest

from tests.browser.instance import ROOT

LIKE_WINDOWS = {
    "PYTHONPATH": str(Path(__file__).with_name("like_windows")),
    "PYTHONIOENCODING": "cp1252",
    # A file that is opened with no encoding cannot hold the names below, and there is no folder of time zones.
    "LC_ALL": "C",
    "PYTHONCOERCECLOCALE": "0",
    "PYTHONUTF8": "0",
    "PYTHONTZPATH": "",
}
ROWS = [("番号", "Ποσό", "Sold at"), *((number, number * 1.5, f"2024-03-{number:02} 10:00") for number in range(1, 29))]


def run(*arguments, environment=LIKE_WINDOWS):
    command = [sys.executable, "-m", "seshat_web", *map(str, arguments)]
    return subprocess.run(command, cwd=ROOT, env=os.environ | environment, capture_output=True, encoding="utf-8")


def printed_as_on_linux(*arguments):
    done = run(*arguments)
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout == run(*arguments, environment={}).stdout
    return done.stdout


def test_help_lists_the_commands():
    assert "dry-run" in printed_as_on_linux("--help")


@pytest.mark.lengthy
def test_a_workbook_and_a_warehouse_table_are_profiled(tmp_path, warehouse):
    book = openpyxl.Workbook()
    for row in ROWS:
        book.active.append(row)
    book.save(tmp_path / "sales.xlsx")
    assert "Ποσό" in printed_as_on_linux("profile", tmp_path / "sales.xlsx")
    warehouse.sql('CREATE TABLE bronze.for_windows AS SELECT 1 AS "番号"')
    assert "番号" in printed_as_on_linux("profile", "--dsn", warehouse.dsn(), "--table", "bronze.for_windows")


@pytest.mark.lengthy
def test_files_are_related(tmp_path):
    (tmp_path / "shops.csv").write_bytes(b"id\r\n1\r\n2\r\n")
    (tmp_path / "sales.csv").write_bytes(b"shop_id\r\n1\r\n1\r\n")
    assert "| sales.shop_id | shops.id |" in printed_as_on_linux("relate", *sorted(tmp_path.glob("*.csv")))


@pytest.mark.lengthy
def test_a_recommended_map_is_tried(tmp_path):
    rows, source_map = tmp_path / "sales.csv", tmp_path / "source-map.yaml"
    rows.write_text("".join("{},{},{}\n".format(*row) for row in ROWS), encoding="utf-8", newline="\r\n")
    source_map.write_text(printed_as_on_linux("recommend", rows), encoding="utf-8-sig", newline="\r\n")
    assert "28 source - 0 dropped = 28 silver" in printed_as_on_linux("dry-run", source_map, rows)


@pytest.mark.lengthy
def test_a_checkout_with_windows_line_endings_verifies(tmp_path):
    released = ROOT / "tests/operations/releases/0.1.0"
    subprocess.run(["git", "clone", "-q", "-c", "core.autocrlf=true", released / "export.bundle", tmp_path], check=True)
    assert "approved by" in printed_as_on_linux("verify", tmp_path, "--key", released / "key.pub")


@pytest.mark.parametrize("command", ["up", "pilot", "user", "doctor", "backup", "restore", "migrate", "test"])
def test_a_command_that_needs_the_servers_points_to_wsl(command):
    done = run(command)
    assert (done.returncode, "Run it in WSL" in done.stderr) == (2, True)


def test_manage_py_waits_for_the_python_in_scripts_and_passes_on_its_status(tmp_path):
    shutil.copy(ROOT / "manage.py", tmp_path)
    (tmp_path / "requirements.lock").write_text("newer")
    (scripts := tmp_path / ".venv/Scripts").mkdir(parents=True)
    (scripts / "pip.exe").touch()
    (scripts / "python.exe").write_text('#!/bin/sh\necho "$2"\n[ "$2" = pip ] || exit 7\n')
    (scripts / "python.exe").chmod(0o755)
    start = "import os, runpy, sys; sys.platform = 'win32'; del os.execve; runpy.run_path('manage.py', {}, '__main__')"

    command = [sys.executable, "-c", start, "verify"]
    done = subprocess.run(command, cwd=tmp_path, env=os.environ | LIKE_WINDOWS, capture_output=True, text=True)

    assert (done.returncode, done.stdout) == (7, "verify\n"), done.stderr
    assert (tmp_path / ".venv/requirements.lock.sha256").read_text() == hashlib.sha256(b"newer").hexdigest()
