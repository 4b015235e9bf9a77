"""What a rule would do to real rows, shown beside its form before anything is saved."""

from dataclasses import dataclass

from apps.chain.pages.steps.base_forms import RuleForm
from apps.workflow.row_grid import grid
from seshat_engine.dryrun.joined import JoinedRows, plan_for
from seshat_engine.dryrun.queries import RowQuery
from seshat_engine.dryrun.rows import column_pairs, rows_behind, sample_rows
from seshat_engine.errors import InputError
from seshat_engine.maps import rules
from seshat_engine.maps.document import DerivedColumn, SourceMap, TableLookup
from seshat_engine.maps.plan import resolve
from seshat_engine.plurals import counted

_ROWS, _COLUMNS = 8, 8


@dataclass(frozen=True)
class RulePreview:
    caption: str
    grid: dict[str, object]


def preview_of(form: RuleForm) -> RulePreview | None:
    """None while the form does not hold a rule that can run, or the table has no rows to show."""
    state, filled = form.state, form if form.is_bound else form.as_if_sent()
    if state.draft.run.snapshot is None or state.is_destroyed or not filled.is_valid():
        return None
    try:
        edited = filled.edit(state.profile, form.source_map)
        entry, snapshot, masked = filled.entry_in(edited), state.rows(edited), state.masked
        if isinstance(entry, TableLookup):
            return _of_lookup(snapshot, edited, entry, masked)
        rule = rules.derived_rule(entry) if isinstance(entry, DerivedColumn) else rules.FilterRule(entry)
        pairs = column_pairs(resolve(edited, state.counts.positions, masked=masked)[0], state.counts.positions)
        named = {pair.source or pair.silver: pair for pair in reversed(pairs)}
        read = [named[name] for name in dict.fromkeys(rule.named) if name in named][:_COLUMNS]
        if isinstance(entry, DerivedColumn):
            made = [pair for pair in pairs if pair == (None, entry.name)]
            rows = sample_rows(snapshot, edited, masked=masked, limit=_ROWS, only=read + made)
            caption = "Some rows, as this rule would leave them. A value that does not fit its type shows as NULL."
            return RulePreview(caption, grid(rows, read + made, made))
        shown = list(dict.fromkeys([*read, *pairs[:_COLUMNS]]))[:_COLUMNS]
        query = RowQuery(kind="versions" if entry.keep_latest else "filter", name=entry.id)
        rows = rows_behind(snapshot, edited, query, masked=masked, limit=_ROWS, only=shown)
    except InputError:
        return None
    if entry.keep_latest:
        return RulePreview(f"It chooses among {counted(rows.total)} that share a key.", grid(rows, shown, read))
    return RulePreview(f"It drops {counted(rows.total)}.", grid(rows, shown, read))


def _of_lookup(rows: JoinedRows, edited: SourceMap, lookup: TableLookup, masked: frozenset[str]) -> RulePreview:
    """Shows unmatched rows if there are any, since those are the ones that need a look."""
    plan, blockers = plan_for(rows, edited, masked=masked)
    if not any(one.id == lookup.id and one.match for one in plan.lookups):
        return RulePreview(next((one.message for one in blockers), ""), {})
    rule, taken = rules.LookupRule(lookup), {one.name for one in edited.taken_through(lookup.id)}
    pairs = column_pairs(plan, [column.source_name for column in edited.columns])
    made = [pair for pair in pairs if pair.source is None and pair.silver in taken][:_COLUMNS]
    shown = [*(pair for pair in pairs if (pair.source or pair.silver) in rule.inputs), *made]
    matched, unmatched = (
        rows_behind(rows, edited, RowQuery(kind=kind, name=lookup.id), masked=masked, limit=_ROWS, only=shown)
        for kind in ("matched", "unmatched")
    )
    caption = f"It matches {counted(matched.total)}, and finds no match for {unmatched.total:,}."
    caption += " Here are some of those." if unmatched.total else ""
    return RulePreview(caption, grid(unmatched if unmatched.total else matched, shown, made))
