"""The profile of the rows that an unpivot makes. The six steps and the questions read it as they do any other."""

import numpy as np

from seshat_engine.dryrun.unpivoted import UnpivotedRows
from seshat_engine.maps.document import Unpivot
from seshat_engine.maps.types import parse_type
from seshat_engine.maps.unpivot import offers
from seshat_engine.maps.unpivot.checks import mapped_names
from seshat_engine.plurals import join_names
from seshat_engine.profile.coded import BLANK, read_coded
from seshat_engine.profile.measure import profile_snapshot, scaffold_profile
from seshat_engine.profile.model import MEASURES, SENSITIVE, ColumnProfile, Profile, RepeatedAmount
from seshat_engine.progress import SILENT, Progress
from seshat_engine.snapshot import SnapshotFile


def profile_unpivoted(
    snapshot: SnapshotFile, landed: Profile, unpivot: Unpivot, progress: Progress = SILENT
) -> Profile:
    """The whole profile, values included. `landed` is the snapshot's own, and says what is personal."""
    rows = UnpivotedRows(snapshot, unpivot)
    profile = _with_verdicts(profile_snapshot(rows, progress=progress), landed, unpivot)
    # What tells the source's rows apart does so for the new ones together with the name. An amount does so by accident.
    staying = [key for key in landed.business_keys if set(key) <= profile.by_name.keys()]
    known = [[*key, unpivot.name_to] for key in staying if not landed.is_accidental(key) and rows.row_count]
    found = [key for key in profile.keys if unpivot.name_to in key and unpivot.value_to not in key]
    facts = {
        "keys": [*known, *(key for key in found if set(key) not in map(set, known))],
        "near_keys": [near for near in profile.near_keys if unpivot.value_to not in near.columns],
        "unpivoted_totals": offers.totals_beside(landed, rows.listed),
    }
    if known:
        amounts = [*offers.totals_beside(landed, rows.listed), *offers.amounts_beside(landed, rows.listed)]
        unnoticed = (_repeated(rows, name, known[0][:-1]) for name in amounts if not profile.repeated_amount(name))
        repeated = [one for one in unnoticed if one.rows > one.entities]
        facts["repeated_amounts"] = [*(profile.repeated_amounts or ()), *repeated]
    return profile.model_copy(update=facts)


def scaffold_unpivoted(landed: Profile, unpivot: Unpivot) -> Profile:
    """For a table that has no rows to measure."""
    profile = scaffold_profile(landed.table, mapped_names(unpivot, landed.by_name))
    return _with_verdicts(profile, landed, unpivot).model_copy(update={"kind": landed.kind})


def _with_verdicts(profile: Profile, landed: Profile, unpivot: Unpivot) -> Profile:
    """Carries over what is personal, and takes a number in the cells for an amount, whatever its column is called."""
    personal = [name for name in unpivot.columns if name in landed.sensitive_columns]

    def judged(column: ColumnProfile) -> ColumnProfile:
        changes: dict[str, object] = {}
        if (own := landed.by_name.get(column.name)) and own.pii in SENSITIVE:
            changes = {"pii": own.pii, "pii_reason": own.pii_reason}
        if column.name == unpivot.value_to:
            if personal:
                changes = {"pii": "personal", "pii_reason": f"It is unpivoted from {join_names(personal)}."}
            if (kind := parse_type(column.proposed_type)) and kind.is_number and column.role in ("other", "label"):
                changes["role"] = "quantity"
        elif column.name == unpivot.name_to and column.role in MEASURES:
            changes["role"] = "label"
        return column.model_copy(update=changes)

    return profile.with_columns([judged(column) for column in profile.columns])


def _repeated(rows: UnpivotedRows, name: str, per: list[str]) -> RepeatedAmount:
    """The search for repeated amounts needs many rows to be sure. Here the unpivot itself repeats them."""
    origins = rows.source_rows[read_coded(rows, rows.positions[name]).real_codes() != BLANK]
    return RepeatedAmount(column=name, per=per, entities=len(np.unique(origins)), rows=len(origins))
