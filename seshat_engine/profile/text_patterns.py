"""How a column's values are written: shapes, stray whitespace, letter case and encoding damage."""

import string
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from seshat_engine.profile.coded import CodedColumn, Ints, Mask, byte_lengths, encode, mask, matching, most_common
from seshat_engine.profile.model import ValueCount
from seshat_engine.values import WHITESPACE

_SHAPE_OF_BYTE = bytes.maketrans(
    (string.digits + string.ascii_uppercase + string.ascii_lowercase).encode(), b"9" * 10 + b"A" * 26 + b"a" * 26
)
_INVISIBLE = r"[\t\r\n\x{a0}\x{ad}\x{200b}\x{2060}\x{feff}]|  "
# UTF-8 read as Windows-1252: a lead byte, then what a continuation byte looks like there. Or a byte already lost.
_TAIL = r"[\x{80}-\x{bf}€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]"
_MOJIBAKE = rf"[ÂÃ]{_TAIL}|([ÄÅÎÐÑ×ØÙ]{_TAIL}){{2}}|[ÄÅ]{_TAIL}[a-z]|[à-ï]{_TAIL}{{2}}|\x{{fffd}}"
_EXAMPLES = 60
_LONGEST_SHOWN = 200
_MOST_VALUES_TO_GROUP = 20_000


@dataclass(frozen=True)
class TextPatterns:
    column: CodedColumn

    @cached_property
    def _shaped(self) -> tuple[pa.Array, Ints]:
        """The distinct shapes (AAA-999), and each value's index among them. They are few, so quick to test."""
        values = self.column.values
        _, offsets, text = values.buffers()
        shaped = pa.py_buffer(text.to_pybytes().translate(_SHAPE_OF_BYTE) if text else b"")
        return encode(pa.Array.from_buffers(values.type, len(values), [None, offsets, shaped], offset=values.offset))

    @property
    def shapes(self) -> pa.Array:
        return self._shaped[0]

    @property
    def shape_of_value(self) -> Ints:
        return self._shaped[1]

    @cached_property
    def shape_rows(self) -> Ints:
        return np.bincount(self.shape_of_value, self.column.real_counts).astype(np.int64)

    @cached_property
    def examples(self) -> dict[str, int]:
        """A value of each common shape, with the rows that have that shape, the commonest first."""
        real = np.flatnonzero(self.column.is_real)
        example = np.zeros(len(self.shapes), np.intp)
        example[self.shape_of_value[real]] = real
        common = most_common(self.shape_rows, _EXAMPLES)
        texts = self.column.values.take(example[common]).to_pylist()
        return dict(zip(texts, self.shape_rows[common].tolist(), strict=True))

    def with_shape(self, pattern: str) -> Mask:
        return matching(self.shapes, pattern).take(self.shape_of_value) & self.column.is_real

    def common_shapes(self, limit: int) -> list[ValueCount]:
        shapes, _, rows = self._shown_shapes
        return value_counts(shapes, rows, most_common(rows, limit))

    def with_common_shape(self, rank: int) -> Mask:
        _, shown, rows = self._shown_shapes
        found: Mask = (shown == most_common(rows, rank + 1)[rank])[self.shape_of_value]
        return found & self.column.is_real

    def lengths(self) -> Ints:
        lengths: Ints = pc.utf8_length(self.shapes).to_numpy()
        return lengths[lengths > 0]

    def hidden_whitespace(self) -> Mask:
        """Per raw value: padded, or holding a character that cannot be seen."""
        raw = self.column.raw_values
        hidden: Mask = byte_lengths(pc.utf8_trim(raw, WHITESPACE)) != byte_lengths(raw)
        if matching(self.shapes, _INVISIBLE).any():
            hidden |= matching(raw, _INVISIBLE)
        hidden[self.column.is_missing] = False
        return hidden

    def mojibake(self) -> Mask:
        return self._empty_mask if self._is_ascii else self.with_shape(_MOJIBAKE)

    def leading_zeros(self) -> Mask:
        digits = self.with_shape(r"^[+-]?99+([.,]9+)?$")
        if not digits.any():
            return digits
        return digits & mask(pc.starts_with(pc.ascii_ltrim(self.column.values, "+-"), "0"))

    def case_variants(self) -> Mask:
        """Values that a commoner one matches in all but letter case."""
        shapes = self.shapes.filter(self.shape_rows > 0)
        if self._is_ascii and not (matching(shapes, "A").any() and matching(shapes, "a").any()):
            return self._empty_mask
        lowered, group = encode(pc.utf8_lower(self.column.values))
        if len(lowered) == len(group):
            return self._empty_mask
        shared = np.flatnonzero((np.bincount(group) > 1)[group] & self.column.is_real)
        ranked = shared[np.argsort(-self.column.counts[shared], kind="stable")]
        variants = self._empty_mask
        variants[ranked] = True
        variants[ranked[np.unique(group[ranked], return_index=True)[1]]] = False
        return variants

    def spellings(self, limit: int) -> list[list[ValueCount]]:
        """Groups that differ only in letter case, accents, spacing or the punctuation between words."""
        values, counts = self.column.values, self.column.real_counts
        if not 2 < len(values) <= _MOST_VALUES_TO_GROUP:
            return []
        bare = pc.utf8_lower(values)
        if not self._is_ascii:
            bare = pc.replace_substring_regex(pc.utf8_normalize(bare, "NFKD"), r"[\x{300}-\x{36f}]", "")
        bare = pc.replace_substring_regex(bare, r"[\s\x{a0}]+", "")
        distinct, group = encode(pc.replace_substring_regex(bare, r"([^0-9])[_.'-]+([^0-9])", r"\1\2"))
        if len(distinct) == len(values):
            return []
        group_rows = np.where(np.bincount(group, counts > 0) > 1, np.bincount(group, counts).astype(np.int64), 0)
        return [
            value_counts(values, counts, most_common(np.where(group == one, counts, 0), limit))
            for one in most_common(group_rows, limit)
        ]

    @cached_property
    def _shown_shapes(self) -> tuple[pa.Array, Ints, Ints]:
        """Shapes with non-ASCII letters replaced too, each original shape's index among them, and their row counts."""
        if self._is_ascii:
            return self.shapes, np.arange(len(self.shapes)), self.shape_rows
        capitals = pc.replace_substring_regex(self.shapes, r"[\p{Lu}\p{Lo}]", "A")
        shapes, indexes = encode(pc.replace_substring_regex(capitals, r"\p{Ll}", "a"))
        return shapes, indexes, np.bincount(indexes, self.shape_rows).astype(np.int64)

    @cached_property
    def _is_ascii(self) -> bool:
        return bool(mask(pc.string_is_ascii(self.shapes)).all())

    @property
    def _empty_mask(self) -> Mask:
        return np.zeros(len(self.column.values), bool)


def value_counts(values: pa.Array, counts: Ints, indexes: Ints) -> list[ValueCount]:
    return [
        ValueCount(value=value if len(value) <= _LONGEST_SHOWN else f"{value[:_LONGEST_SHOWN]}…", count=count)
        for value, count in zip(values.take(indexes).to_pylist(), counts[indexes].tolist(), strict=True)
    ]
