"""What a rule would do to real rows, shown beside its form before anything is saved."""

from dataclasses import dataclass

from apps.chain.pages.steps.base_forms import RuleForm
from apps.chain.pages.steps.grid import grid
from seshat_engine.dryrun.queries import RowQuery
from seshat_engine.dryrun.rows import column_pairs, rows_behind, sample_rows
from seshat_engine.errors import InputError
from seshat_engine.maps import rules
from seshat_engine.maps.document import DerivedColumn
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
        entry, snapshot, masked = filled.entry_in(edited), state.rows(), state.masked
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
