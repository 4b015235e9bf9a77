"""All that is undecided about a table, on one page."""

from dataclasses import dataclass
from functools import cached_property

from django.utils.text import capfirst

from apps.chain.pages.steps.links import step_url
from apps.chain.pages.steps.lookup_lines import LookupLine, lookup_lines
from apps.workflow.state import TableState
from seshat_engine.fingerprints import fingerprint
from seshat_engine.maps import rules
from seshat_engine.maps.blockers import FixStep
from seshat_engine.maps.chain import STEPS
from seshat_engine.maps.document import Column, DerivedColumn, SourceMap
from seshat_engine.maps.star import layout
from seshat_engine.maps.steps import derive, filters, grain, personal
from seshat_engine.maps.steps.step import DecisionSubject
from seshat_engine.plurals import counted, join_names


@dataclass(frozen=True)
class JudgmentCall:
    subject: DecisionSubject
    url: str
    statement: str = ""  # what agreeing to it means. Without one, only its step has room for the evidence
    facts: tuple[str, ...] = ()
    is_in_the_click: bool = False  # a proved key, which the button names

    @property
    def key(self) -> str:
        return fingerprint([self.subject.step, self.subject.name, self.subject.fingerprint])

    @property
    def step_title(self) -> str:
        return STEPS[self.subject.step - 1].title


@dataclass(frozen=True)
class SilverColumnRow:
    column: Column | DerivedColumn
    origin: str
    cleaning: str
    place: str


@dataclass(frozen=True)
class OnePage:
    state: TableState

    @property
    def source_map(self) -> SourceMap:
        return self.state.draft.source_map

    @cached_property
    def recommended(self) -> list[DecisionSubject]:
        return [one for one in self.state.draft.undecided if not one.is_judgment]

    @cached_property
    def calls(self) -> list[JudgmentCall]:
        return [self._call(one) for one in self.state.draft.undecided if one.is_judgment]

    @property
    def key_call(self) -> JudgmentCall | None:
        return next((one for one in self.calls if one.is_in_the_click), None)

    @property
    def calls_to_tick(self) -> list[JudgmentCall]:
        return [one for one in self.calls if one.statement and not one.is_in_the_click]

    @property
    def calls_in_steps(self) -> list[JudgmentCall]:
        return [one for one in self.calls if not one.statement]

    @property
    def has_work(self) -> bool:
        return bool(self.recommended or self.key_call or self.calls_to_tick)

    @property
    def button(self) -> str:
        parts = [self.key_call and "the key", self.recommended and "the recommendations"]
        return f"Accept {' and '.join(one for one in parts if one)}" if any(parts) else "Decide and go on"

    @property
    def fingerprint(self) -> str:
        shown = [[one.key, one.statement, one.facts] for one in self.calls]
        return fingerprint([[[one.step, one.name, one.fingerprint] for one in self.recommended], shown])

    @property
    def silver(self) -> list[SilverColumnRow]:
        places = layout.places(self.source_map)
        return [
            SilverColumnRow(
                one, self._origin(one), self._cleaning(one), layout.describe_place(places.get(one.silver_name, ""))
            )
            for one in self.source_map.silver_columns
        ]

    @property
    def dropped(self) -> dict[str, list[str]]:
        """The columns' names, by the reason."""
        reasons: dict[str, list[str]] = {}
        for column in (one for one in self.source_map.columns if not one.is_kept):
            reasons.setdefault(column.reason or "No reason is given.", []).append(column.source_name)
        return reasons

    @cached_property
    def lookups(self) -> list[LookupLine]:
        return lookup_lines(self.state, self.state.outcome, "")

    @cached_property
    def _style(self) -> rules.Style:
        return rules.masking(self.source_map, self.state.masked)

    def _origin(self, column: Column | DerivedColumn) -> str:
        if isinstance(column, Column):
            return column.source_name
        lookup = self.source_map.lookup_named(column.lookup)
        return f"{lookup.table}.{column.take}" if lookup else rules.derived_rule(column).describe(self._style)

    def _cleaning(self, column: Column | DerivedColumn) -> str:
        return rules.CleaningRule(column).describe(self._style) if isinstance(column, Column) else ""

    def _call(self, subject: DecisionSubject) -> JudgmentCall:
        url = step_url(self.state.table.pk, subject.step, subject.name)
        shows = {
            FixStep.KEY: self._key,
            FixStep.PERSONAL: lambda: self._personal(subject.name),
            FixStep.FILTERS: self._lookups if subject.name == filters.LOOKUPS else list,
            FixStep.DERIVE: self._derived,
        }
        statement, *facts = shows.get(FixStep(subject.step), list)() or [""]
        return JudgmentCall(subject, url, statement, tuple(facts), bool(statement) and subject.step == FixStep.KEY)

    def _key(self) -> list[str]:
        """Only a key that holds both on the raw rows and after cleaning."""
        key, outcome = grain.key_state(self.state.counts, self.source_map), self.state.outcome
        if not (outcome and outcome.silver_rows and key.status in ("proved", "untested")):
            return []
        holds_raw = key.status == "proved" or (outcome.source_key and outcome.source_key.is_unique)
        if not (holds_raw and outcome.key and outcome.key.is_unique):
            return []
        proof = f"unique and never blank in {counted(outcome.silver_rows)}, before and after cleaning"
        return [f"{capfirst(self.source_map.meta.grain or '').rstrip('.')}.", f"{join_names(key.columns)}: {proof}."]

    def _personal(self, name: str) -> list[str]:
        column, stats = self.source_map.column(name), self.state.counts.by_name.get(name)
        if not (column and stats and column.is_kept and column.is_flagged):
            return []
        how = "as a keyed hash" if column.transform else "in clear"
        why = stats.pii_reason or f"{personal.CLASSES[personal.class_of(column)]}."
        return [f"Ask governance whether {name} may be kept {how}.", f"{why} It stays masked until they rule."]

    def _lookups(self) -> list[str]:
        counts = [
            f"{one.lookup.table}: {one.effect.matched:,} matched, {one.effect.unmatched:,} unmatched."
            if one.effect
            else f"{one.lookup.table}: not tried yet."
            for one in self.lookups
        ]
        return ["The lookups above find the right rows.", " ".join(counts)]

    def _derived(self) -> list[str]:
        mended = derive.changed_in_place(self.source_map)
        if self.state.counts.returns_candidates or any(one.value_map or one.fill_from for one in mended):
            return []
        sums = self.state.outcome.sums if self.state.outcome else {}
        facts = [f"{one.source_name} is put in {one.letter_case} case." for one in mended]
        for one in (one for one in self.source_map.derivations if not one.lookup):
            total = f", and adds up to {sums[one.name]:,f}" if one.name in sums else ""
            facts.append(f"{one.name} is {self._origin(one)}{total}.")
        return ["These are the columns to derive, and no other is needed.", *facts]
