"""Exact arithmetic. Numbers are integers scaled by their decimal places; formulas are fractions until rounded."""

from dataclasses import dataclass
from decimal import Decimal
from typing import assert_never

import numpy as np
import pyarrow as pa

from seshat_engine.dryrun.vectors import Integers, Mask, arrow_type, as_mask
from seshat_engine.maps.types import MAX_PRECISION, Operator, SilverType

_INT64_LIMIT = 2**62


@dataclass(frozen=True)
class Fractions:
    """A fraction per row, or one for all rows. A zero denominator means NULL, so dividing by zero gives NULL."""

    numerators: Integers
    denominators: Integers

    @classmethod
    def constant(cls, number: Decimal) -> "Fractions":
        return cls(*(_compact(np.array([part], object)) for part in number.as_integer_ratio()))

    @classmethod
    def of(cls, values: pa.Array, silver_type: SilverType) -> "Fractions":
        return cls(units(values), np.where(as_mask(values.is_valid()), _constant(10**silver_type.scale), 0))

    @classmethod
    def compact(cls, numerators: Integers, denominators: Integers) -> "Fractions":
        return cls(_compact(numerators), _compact(denominators))

    def apply(self, operator: Operator, other: "Fractions") -> "Fractions":
        a, b, c, d = self.numerators, self.denominators, other.numerators, other.denominators
        match operator:
            case "multiply":
                return Fractions(_multiply(a, c), _multiply(b, d))
            case "divide":
                return Fractions(_multiply(a, d), _multiply(b, np.where(d == 0, 0, c)))
            case "add" | "subtract":
                return Fractions(_multiply(a, d) + _multiply(c if operator == "add" else -c, b), _multiply(b, d))
            case _:
                assert_never(operator)

    def rounded(self, silver_type: SilverType, count: int) -> tuple[pa.Array, Mask, Mask]:
        """Rounds half away from zero. Returns the values, and masks of those that overflow and those rounded."""
        whole, is_null, is_rounded = self._units(silver_type.scale, count)
        low, high = silver_type.bounds
        overflows = ~is_null & ((whole < low) | (whole > high))
        return _from_units(whole, is_null | overflows, silver_type), overflows, is_rounded

    def rounded_to(self, scale: int) -> "Fractions":
        whole, is_null, _ = self._units(scale, len(self.numerators))
        return Fractions(whole, np.where(is_null, 0, _constant(10**scale)))

    def _units(self, scale: int, count: int) -> tuple[Integers, Mask, Mask]:
        numerators = np.broadcast_to(_multiply(self.numerators, _constant(10**scale)), count)
        denominators = np.broadcast_to(self.denominators, count)
        is_null = denominators == 0
        divisors = np.where(is_null, 1, np.abs(denominators))
        whole, rest = np.abs(numerators) // divisors, np.abs(numerators) % divisors
        whole = whole + (rest >= divisors - rest).astype(np.int64)
        return np.where((numerators < 0) != (denominators < 0), -whole, whole), is_null, ~is_null & (rest != 0)


def units(values: pa.Array) -> Integers:
    """The values in units of their last decimal place, 0 for NULL: int64 if all fit, else Python integers."""
    words = _limbs(values).view("<i8")
    low, high = words[:, 0], words[:, 1]
    if np.array_equal(high, low >> 63) and (not len(low) or low.min() > -_INT64_LIMIT):
        return low
    wide: Integers = high.astype(object) * 2**64 + low.view("<u8").astype(object)
    return wide


def total(values: pa.Array, weights: Integers, silver_type: SilverType) -> Decimal:
    """The weighted sum, added 32 bits at a time, which cannot overflow below two billion rows."""
    limbs, weights = _limbs(values), weights.astype(np.int64, copy=False)
    parts = [limbs[:, 0], limbs[:, 1], limbs[:, 2], limbs.view("<i4")[:, 3]]
    count = sum(int(np.dot(part.astype(np.int64), weights)) << (32 * place) for place, part in enumerate(parts))
    return Decimal(f"{count}e-{silver_type.scale}")


def _limbs(values: pa.Array) -> Integers:
    if not pa.types.is_decimal(values.type):
        values = values.cast(pa.decimal128(MAX_PRECISION, 0))
    values = values.fill_null(pa.scalar(Decimal(0), values.type))
    if not len(values):
        return np.zeros((0, 4), "<u4")
    return np.frombuffer(values.buffers()[1], "<u4", 4 * len(values), 16 * values.offset).reshape(-1, 4)


def _from_units(whole: Integers, is_null: Mask, silver_type: SilverType) -> pa.Array:
    whole = np.where(is_null, 0, whole)
    if silver_type.is_integer:
        return pa.array(whole.astype(np.int64), mask=is_null).cast(arrow_type(silver_type))
    words = np.empty((len(whole), 2), "<i8")
    if whole.dtype == object:
        words[:, 0], words[:, 1] = (whole % 2**64).astype("<u8").view("<i8"), whole >> 64
    else:
        words[:, 0], words[:, 1] = whole, whole >> 63
    validity = pa.py_buffer(np.packbits(~is_null, bitorder="little"))
    return pa.Array.from_buffers(arrow_type(silver_type), len(whole), [validity, pa.py_buffer(words.ravel())])


def _multiply(left: Integers, right: Integers) -> Integers:
    """Multiplies, switching to Python integers unless two such products could be added within int64."""
    if _largest(left) * _largest(right) >= _INT64_LIMIT:
        left, right = left.astype(object), right.astype(object)
    product: Integers = left * right
    return product


def _largest(numbers: Integers) -> int:
    return max(int(numbers.max()), -int(numbers.min())) if len(numbers) else 0


def _compact(numbers: Integers) -> Integers:
    return numbers.astype(np.int64) if _largest(numbers) < _INT64_LIMIT else numbers


def _constant(number: int) -> Integers:
    return _compact(np.array([number], object))
