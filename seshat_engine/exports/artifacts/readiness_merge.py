"""Merges our part of `readiness-status.yaml` into the repository's copy, keeping what others recorded."""

from typing import Any

from seshat_engine.exports.artifacts.readiness import (
    HISTORY,
    LATER_STAGES,
    MAPPING,
    Status,
    is_about_map,
    reads_approved,
)
from seshat_engine.markup.yaml_text import list_at, mapping_at

_WAITING = "Waits for the map to be approved again."
_SAVED_STATUS = "status_while_approved"


def merge(ours: Status, theirs: Status) -> Status:
    is_approved = reads_approved(ours)
    recorded = mapping_at(theirs, "stages")
    later = {
        name: (_resume if is_approved else _suspend)(stage)
        for name in LATER_STAGES
        if (stage := mapping_at(recorded, name))
    }
    merged = theirs | ours | {"stages": recorded | ours["stages"] | later, "evidence": list_at(theirs, "evidence")}

    their_approvals = list_at(theirs, "approvals")
    others = [entry for entry in their_approvals if not is_about_map(entry) and entry not in ours["approvals"]]
    merged["approvals"] = ours["approvals"] + others
    superseded = [entry for entry in their_approvals if is_about_map(entry) and entry not in ours["approvals"]]
    if history := _history(list_at(theirs, HISTORY), [*ours.get(HISTORY, []), *superseded]):
        merged[HISTORY] = history

    if is_approved and theirs.get("current_stage") in LATER_STAGES:
        merged |= {"current_stage": theirs["current_stage"], "blocking_reasons": list_at(theirs, "blocking_reasons")}
    elif mapping_at(recorded, MAPPING) != ours["stages"][MAPPING]:
        merged.pop("next_action", None)  # it was written for the earlier state
    if days := [status["last_checked_at"] for status in (theirs, ours) if status.get("last_checked_at")]:
        merged["last_checked_at"] = max(days, key=str)
    return merged


def _suspend(stage: Status) -> Status:
    """Blocks a passed stage, saving its status and evidence: the kit lets no stage pass after a blocked one."""
    if stage.get("status") not in ("pass", "warning"):
        return stage
    return stage | {"status": "blocked", "blocking_reasons": [_WAITING], _SAVED_STATUS: stage["status"]}


def _resume(stage: Status) -> Status:
    if _SAVED_STATUS not in stage or stage.get("blocking_reasons") != [_WAITING]:
        return stage
    kept = {key: value for key, value in stage.items() if key != _SAVED_STATUS}
    return kept | {"status": stage[_SAVED_STATUS], "blocking_reasons": []}


def _history(recorded: list[Any], ended: list[Status]) -> list[Any]:
    history = [*recorded]
    for entry in ended:
        if not any(entry.items() <= mapping_at(known).items() for known in history):
            history.append(entry)
    return history
