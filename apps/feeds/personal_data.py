"""Findings about columns that new data gets masked. The search for personal data makes them, not the map."""

from collections.abc import Mapping

from apps.profiling.models import ProfileRun
from seshat_engine.arrivals.verdict import DataFinding
from seshat_engine.maps.blockers import quoted
from seshat_engine.maps.document import SourceMap
from seshat_engine.maps.steps.personal import is_dropped_as_personal


def findings_on(reasons: Mapping[str, str], source_map: SourceMap) -> list[DataFinding]:
    """`reasons` says why each column seems personal. A column that the map lacks has a finding as a new one."""
    return [
        DataFinding(
            kind="personal_data",
            level="unusual",
            message=f"{quoted(name)} seems to hold personal data, so it is masked until governance rules. {reason}",
            subject=name,
            columns=[name],
        )
        for name, reason in reasons.items()
        if (column := source_map.column(name)) and not is_dropped_as_personal(column)
    ]


def findings_since(before: ProfileRun, run: ProfileRun) -> list[DataFinding]:
    """On the columns that `run` is the first to flag, or that it holds anew."""
    assert run.snapshot
    table, taken_at = run.table, run.snapshot.created_at
    held = table.columns.filter(held_at__range=(taken_at, run.created_at)).values_list("name", flat=True)
    # Where a column was held between the two, as after a mark in another table, both profiles say so.
    names = (run.counts.sensitive_columns - before.counts.sensitive_columns).union(held)
    known = (one for one in run.counts.columns if one.name in names and one.name in before.counts.by_name)
    revision = table.revisions.filter(created_at__lt=taken_at).last()
    return findings_on({one.name: one.pii_reason for one in known}, revision.source_map) if revision else []
