"""Keeps personal data flagged on both sides of an unpivot, so that neither making nor undoing one shows it."""

from apps.mapping.draft import Draft
from apps.sources import columns
from seshat_engine.plurals import join_names

_FROM, _INTO = "It is unpivoted from ", "Its values were unpivoted into a personal column."


def share_flags(draft: Draft) -> None:
    """The caller holds the table's lock."""
    table, unpivot = draft.table, draft.source_map.unpivot
    if unpivot is None or draft.mapped is draft.run:
        return
    proposed = draft.counts.sensitive_columns
    columns.record_columns(table, proposed, sensitive=proposed)
    flagged, reasons = columns.sensitive_columns(table), columns.held_reasons(table)
    listed = [name for name in unpivot.columns if name in flagged]
    reason = reasons.get(unpivot.value_to, "")
    # A hold ends any ruling on the values, which is right only when other personal data has joined them.
    causes = [name for name in listed if reasons.get(name) != _INTO or unpivot.value_to not in flagged]
    if causes and reason != (new_reason := f"{_FROM}{join_names(causes, limit=len(causes))}."):
        columns.record_holds(table, {unpivot.value_to: new_reason})
    elif unpivot.value_to in flagged and not reason.startswith(_FROM):
        columns.record_holds(table, {name: _INTO for name in unpivot.columns if name not in flagged})
