"""What the page of renames shows: each column that left with what it may have become, and what was declared."""

from collections import defaultdict
from dataclasses import dataclass

from apps.chain.services.column_moves import ColumnMoves, runs_with
from apps.chain.services.delivery_fit import columns_of
from apps.chain.services.renames import objection_to_undoing
from apps.sources.folding import renames_of
from apps.sources.holdings import Holdings
from apps.sources.models import ColumnRename
from apps.workflow.state import TableState
from seshat_engine.fingerprints import fingerprint
from seshat_engine.profile.holds.successors import Candidate, candidates

_MOST_EXPLAINED = 4  # of a column's candidates. The rest are in a list, since a whole header may have changed


@dataclass(frozen=True)
class LeftColumn:
    name: str
    candidates: list[Candidate]
    silver_name: str
    is_masked: bool
    is_unpivoted: bool
    held: frozenset[str]  # the candidates that are masked though it never was, and so will need a ruling

    @property
    def field(self) -> str:
        """A name may have any character, and a browser rewrites some."""
        return f"left-{token_of(self.name)}"

    @property
    def likeliest(self) -> list[tuple[str, Candidate]]:
        return [(token_of(one.name), one) for one in self.candidates[:_MOST_EXPLAINED]]

    @property
    def others(self) -> list[tuple[str, Candidate]]:
        return [(token_of(one.name), one) for one in self.candidates[_MOST_EXPLAINED:]]

    def chosen(self, token: str) -> str | None:
        return next((one.name for one in self.candidates if token_of(one.name) == token), None)


@dataclass(frozen=True)
class DeclaredRename:
    rename: ColumnRename
    objection: str  # to undoing it


def token_of(name: str) -> str:
    return fingerprint(name)[:16]


def left_columns(state: TableState) -> list[LeftColumn]:
    if not state.is_profiled:
        return []
    moves, source_map = ColumnMoves(state), state.draft.source_map
    entries, listed = source_map.by_source(), source_map.unpivot.columns if source_map.unpivot else ()
    return [
        LeftColumn(
            name=old,
            candidates=found,
            silver_name=entries[old].silver_name if old in entries and entries[old].is_kept else "",
            is_masked=old in state.masked,
            is_unpivoted=old in listed,
            held=frozenset() if old in state.questions.sensitive else state.masked,
        )
        for old, found in _candidates(state, moves).items()
    ]


def declared_renames(state: TableState) -> list[DeclaredRename]:
    """The latest first."""
    stored = list(state.table.renames.select_related("declared_by"))
    return [DeclaredRename(one, objection_to_undoing(one, stored, state)) for one in reversed(stored)]


def _candidates(state: TableState, moves: ColumnMoves) -> dict[str, list[Candidate]]:
    """Masked values are not compared: a count of shared values would let an upload test guesses at them."""
    if not moves.options:
        return {}
    now, by_run = state.landed_profile, defaultdict(list)
    for old in moves.options:
        by_run[runs_with(state.table, old).values_list("pk", flat=True).last()].append(old)
    found: dict[str, list[Candidate]] = {}
    header = _newest_header(state)
    for run_id, left in by_run.items():
        before = state.table.profile_runs.get(pk=run_id).profile(masked=state.masked) if run_id else now
        arrived = list(dict.fromkeys(name for old in left for name in moves.options[old]))
        ranked = candidates(before, now, left, arrived, header=header)
        found |= {old: [one for one in ranked[old] if one.name in moves.options[old]] for old in left}
    for name, former in moves.come_back.items():
        back = Candidate(former, "The newest file has this name again. It is read either way, so this is optional.")
        found[name] = [back, *(one for one in found[name] if one.name != former)]
    return {old: found[old] for old in moves.options}


def _newest_header(state: TableState) -> list[str]:
    """Folding puts a new column last, wherever its file has it."""
    held = Holdings(state.table).held
    return columns_of(list(held[-1].uploads.all()), renames_of(state.table)) if held else []
