from datetime import date

import pytest

from seshat_engine.metrics.periods import Span
from seshat_engine.metrics.scope import ReferenceScope

DATA = Span(date(2024, 1, 10), date(2024, 5, 14))
MARCH, SPRING = Span(date(2024, 3, 1), date(2024, 3, 31)), Span(date(2024, 3, 1), date(2024, 4, 30))
MONTHLY = ReferenceScope(start=SPRING.start, end=SPRING.end, period="month", columns=["store"])


@pytest.mark.parametrize(
    ("scope", "days", "columns", "of_a_sum", "of_a_rate"),
    [
        (ReferenceScope(), DATA, [], True, True),
        (ReferenceScope(start=date(2024, 1, 1), end=date(2024, 12, 31)), Span(), [], True, True),
        (ReferenceScope(), MARCH, [], False, False),
        (ReferenceScope(), DATA, ["store"], False, False),
        (ReferenceScope(start=MARCH.start, end=MARCH.end), DATA, [], False, False),
        (MONTHLY, MARCH, ["store"], True, True),
        (MONTHLY, MARCH, [], True, False),
        (MONTHLY, SPRING, ["store"], True, False),
        (MONTHLY, MARCH, ["item"], False, False),
        (MONTHLY, Span(date(2024, 3, 2), MARCH.end), ["store"], False, False),
        (ReferenceScope(), Span(start=date(2030, 1, 1)), [], False, False),
    ],
)
def test_a_reference_speaks_only_for_its_lines_and_what_they_add_up_to(scope, days, columns, of_a_sum, of_a_rate):
    found = [scope.covers(days, columns, data=DATA, is_additive=adds) for adds in (True, False)]
    assert found == [of_a_sum, of_a_rate]
