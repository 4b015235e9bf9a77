"""Which texts count as blank, true or false."""

from collections.abc import Sequence

from seshat_engine.duck import text

WHITESPACE = " \t\r\n\u00a0"
TRUE_TEXTS, FALSE_TEXTS = ("true",), ("false",)


def clean(value: str | None) -> str | None:
    return (value or "").strip(WHITESPACE) or None


def cleaned_sql(raw: str) -> str:
    """SQL that trims a value and makes a blank NULL. The other SQL builders expect its result."""
    return f"nullif(trim({raw}, {text(WHITESPACE)}), '')"


def boolean_sql(value: str, true_texts: Sequence[str] = (), false_texts: Sequence[str] = ()) -> str:
    def among(texts: Sequence[str]) -> str:
        return f"lower({value}) IN ({', '.join(f'lower({text(one)})' for one in texts)})"

    true, false = among([*TRUE_TEXTS, *true_texts]), among([*FALSE_TEXTS, *false_texts])
    return f"CASE WHEN {true} THEN true WHEN {false} THEN false END"


def full_match(value: str, pattern: str) -> str:
    return f"regexp_full_match({value}, {text(pattern)})"
