"""Which findings new data raises and which it ends, given the verdicts on it.

The *step* is the verdict against the data just before. While findings are open that data is itself in doubt, so there
is also a *check*: the verdict against the last data that had none.
"""

from collections.abc import Collection, Iterator

import numpy as np

from seshat_engine.arrivals.verdict import DataFinding, DataVerdict

FindingKey = tuple[str, str]

_CHANGES_TO_HELD_ROWS = {"rows_lost", "rows_restated", "rows_edited", "members_changed"}
_MENDED_BY_MORE_ROWS = {"no_rows", "column_gone", "column_new", "gap", "rows_lost"}
_FOLLOW_FROM_LOSING_ROWS = {*_CHANGES_TO_HELD_ROWS, "rows_superseded"}
_FOLLOW_FROM_TAKING_BACK = {*_FOLLOW_FROM_LOSING_ROWS, "late_rows", "gap", "few_rows", "many_rows"}


def key_of(finding: DataFinding) -> FindingKey:
    return finding.kind, finding.subject


def alarms_by_key(verdict: DataVerdict) -> dict[FindingKey, DataFinding]:
    return {key_of(one): one for one in verdict.alarms}


def only_adds(step: DataVerdict) -> bool:
    """Whether every earlier row is still there, as it was."""
    if step.before is None or step.before.source_rows + step.added.source_rows != step.after.source_rows:
        return False
    return all(one.kind not in _CHANGES_TO_HELD_ROWS for one in step.findings)


def could_be_hidden(finding: DataFinding, step: DataVerdict) -> bool:
    """Whether the step's ordinary rows could hide it from the check without mending it. What breaks is always found."""
    if finding.kind == "few_rows":  # its subject is the month, if the table has dates
        return all(finding.subject != f"{one.month:%b} {one.month.year}" for one in step.months if one.is_changed)
    return finding.level == "unusual" and finding.kind not in _MENDED_BY_MORE_ROWS


def can_be_accepted(finding: DataFinding) -> bool:
    """No map can bring lost rows back, so a person's word is the only way to let them go."""
    return finding.level == "unusual" or finding.kind == "rows_lost"


def follows_from_taking_back(finding: DataFinding, *, with_new_delivery: bool) -> bool:
    return finding.kind in (_FOLLOW_FROM_LOSING_ROWS if with_new_delivery else _FOLLOW_FROM_TAKING_BACK)


def findings_of_step(step: DataVerdict, check: DataVerdict, own: DataVerdict | None) -> list[DataFinding]:
    """The step's findings, with data in doubt taken for neither the usual nor the true.

    An alarm that the check does not share only says that bad data was left behind, so it becomes a note. `own` judges
    the delivery's rows alone against the last good data, which finds a second bad month that looks like the first.
    """
    confirmed = alarms_by_key(check)
    found = {key_of(one): one if _agree(one, confirmed.get(key_of(one))) else as_note(one) for one in step.findings}
    for one in own.alarms if own else ():
        if _is_about_added_rows(one, step) and (key_of(one) not in found or found[key_of(one)].level == "note"):
            found[key_of(one)] = one
    return list(found.values())


def missed_findings(check: DataVerdict, known: Collection[FindingKey]) -> Iterator[DataFinding]:
    return (one for one in check.alarms if key_of(one) not in known)


def as_note(finding: DataFinding) -> DataFinding:
    return finding.model_copy(update={"level": "note"})


def _agree(finding: DataFinding, checked: DataFinding | None) -> bool:
    """A good month after months in cents is off scale too, but on other rows."""
    if checked is None:
        return False
    ours, theirs = finding.behind, checked.behind
    if not (ours and theirs and ours.side == theirs.side == "after"):
        return True
    return bool(np.isin(ours.positions, theirs.positions).any())


def _is_about_added_rows(finding: DataFinding, step: DataVerdict) -> bool:
    if finding.behind is None or finding.behind.side != "after" or step.added_rows is None:
        return False
    return bool(np.isin(finding.behind.positions, step.added_rows.positions).all())
