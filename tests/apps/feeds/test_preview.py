from django.template.loader import render_to_string

from apps.feeds.judging import verdict_on
from apps.workflow.state import state_of
from seshat_engine.progress import SILENT
from seshat_engine.snapshot import temporary_snapshot
from tests.apps.feeds.months import months
from tests.seshat_engine.readers.reading import source_of


def test_rows_that_are_not_stored_are_judged_against_the_current_ones(team):
    team.approve(team.upload(months(1, 2).encode(), "till"))
    with temporary_snapshot(source_of(months(1, 2, 2))) as rows:
        verdict = verdict_on(state_of("till"), rows, added_from=168, progress=SILENT)
    assert (verdict.before.source_rows, verdict.added.source_rows, verdict.overlap.keys) == (168, 84, 84)
    shown = render_to_string("feeds/_verdict.html", {"verdict": verdict})
    assert f"{verdict.after.total:,}" in shown
    assert "already holds the key of 84" in shown
