"""Runs rules on a few rows that are in memory, such as a transform test's."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace

import numpy as np
import pyarrow as pa

from seshat_engine.dryrun.cache import temporary_cache
from seshat_engine.dryrun.evaluator import Evaluator
from seshat_engine.dryrun.hashing import THROWAWAY_KEY
from seshat_engine.dryrun.vectors import TEXTS, Integers, Mask, Vector
from seshat_engine.maps import rules
from seshat_engine.progress import SILENT

Row = Mapping[str, str | None]  # by source name; a cell that is absent is NULL


@contextmanager
def evaluating_rows(
    rows: Sequence[Row], expected: Iterable[rules.Rule], *, each_alone: bool = False
) -> Iterator[Evaluator]:
    """`expected` are the rules that will be asked for. With `each_alone`, no row is another's copy or has its key."""
    with temporary_cache(), ExitStack() as resources:
        data = (_LoneRowsEvaluator if each_alone else _RowsEvaluator)(rows, resources)
        data.clean_together(part for rule in expected for part in rule.walk() if isinstance(part, rules.Cleaned))
        yield data


class _RowsEvaluator(Evaluator):
    def __init__(self, rows: Sequence[Row], resources: ExitStack) -> None:
        self.fingerprint, self.row_count = "", len(rows)  # its cache is its own
        self._rows, self._resources, self._progress, self._done = rows, resources, SILENT, (0, None)
        self._hash_key = THROWAWAY_KEY
        self._ready: dict[rules.Cleaned, Vector] = {}
        self._stacked: dict[str, list[str | None]] = {}

    def clean_together(self, wanted: Iterable[rules.Cleaned]) -> None:
        """Stacks the columns that are cleaned alike into one, since a cast takes as long for one value as for many."""
        alike: dict[rules.Cleaned, list[rules.Cleaned]] = defaultdict(list)
        for rule in dict.fromkeys(wanted):
            alike[_reading(rule, "")].append(rule)
        for number, (shape, members) in enumerate(alike.items()):
            name = f"\0{number}"  # no column's
            self._stacked[name] = [row.get(rule.text.source) for rule in members for row in self._rows]
            stack = super()._cleaned(_reading(shape, name))
            for rule, codes in zip(members, stack.codes.reshape(len(members), self.row_count), strict=True):
                self._ready[rule] = replace(stack, codes=codes)

    def others_behind(self, arguments: object) -> None:
        return None

    @property
    def _source_names(self) -> Iterable[str]:
        return {name for row in self._rows for name in row}

    def _cleaned(self, rule: rules.Cleaned) -> Vector:
        return self._ready.get(rule) or super()._cleaned(rule)

    def _batches(self, source: str) -> Iterator[pa.Array]:
        yield pa.array(self._stacked.get(source) or [row.get(source) for row in self._rows], TEXTS)


class _LoneRowsEvaluator(_RowsEvaluator):
    def _keys(self, per: tuple[rules.Rule, ...]) -> Integers:
        return np.arange(self.row_count)

    def _repeats(self) -> Mask:
        return np.zeros(self.row_count, np.bool_)


def _reading(rule: rules.Cleaned, source: str) -> rules.Cleaned:
    return replace(rule, text=replace(rule.text, source=source))
