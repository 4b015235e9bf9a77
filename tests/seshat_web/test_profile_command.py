import json
import sys

import pytest

from seshat_web.cli import main


@pytest.fixture
def profile(tmp_path, monkeypatch, capsys):
    path = tmp_path / "sales.csv"
    path.write_text("March\n\nid,contact,a|b,amount\n1,ada@example.com,<b>x</b>,1.50\n2,bo@example.com,\x1b[2J,2\n")

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["seshat-web", "profile", str(path), *arguments])
        return main(), *capsys.readouterr()

    return run


def test_json_has_exact_amounts_and_no_personal_value(profile):
    status, out, notices = profile("--format", "json", "--pk", "ID")
    result = json.loads(out)
    assert (status, result["pk"]["is_unique"], result["columns"][3]["sum"]) == (0, True, "3.50")
    assert "example.com" not in out
    assert "title row" in notices
    assert "pk" not in json.loads(profile("--format", "json")[1])


def test_markdown_masks_people_and_keeps_text_as_text(profile):
    _, out, _ = profile()
    assert "| contact | 0 (0.00%) | 2 | text |  | personal | masked |" in out
    assert r"| a\|b |" in out
    assert not any(text in out for text in ("<b>", "\x1b", "example.com"))


def test_an_unknown_key_column_is_named(profile):
    status, out, error = profile("--pk", "id,sku")
    assert (status, out) == (2, "")
    assert "'sku', which is not a column" in error
