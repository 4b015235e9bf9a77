"""Made-up source texts that a map's rules can read."""

from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal

from seshat_engine.maps import rules
from seshat_engine.maps.plan import cleaned_of
from seshat_engine.maps.types import Constant, SilverType
from seshat_engine.sql.transform_tests import cell_text
from seshat_engine.values import date_formats

_MOMENT = datetime(2024, 3, 25, 14, 30, tzinfo=UTC)  # no month is 25, so day and month cannot be swapped
_FOR_STRFTIME = {"%N": "%f", "%Z": "UTC", "%Q": "Etc/UTC"}


def typical(cast: rules.Cast) -> list[str]:
    """A few values of the type, as the source would write them."""
    silver_type = cast.type
    values: list[Constant] = ["Example", "Other", "Sample"]
    if silver_type.is_number:
        numbers = map(Decimal, ("12.5", "2", "1", "4", "100", "0.5", "0"))
        values = [number for number in numbers if silver_type.holds(number)]
    elif silver_type.kind == "boolean":
        values = [True, False]
    elif silver_type.kind != "text":
        values = [_as_type(_MOMENT, silver_type)]
    return [source_text(value, cast) for value in values]


def in_arabic_digits(cast: rules.Cast) -> str:
    text = "120" if cast.type.kind == "text" else typical(cast)[0]
    return text.translate(str.maketrans("0123456789", "٠١٢٣٤٥٦٧٨٩"))


def with_a_half_more(cast: rules.Cast) -> str:
    """A number that rounding half away from zero and half to even give differently."""
    return source_text(Decimal(25).scaleb(-cast.type.scale - 1), cast)


def boundary_values(test: rules.Test) -> list[str | None]:
    """Texts on both sides of a condition."""
    if isinstance(test, rules.TextTest):
        return [*test.values[:2], *(f"{prefix}1" for prefix in test.values if test.test == "starts_with"), ""]
    cast = test.of.cast if isinstance(test.of, rules.Converted) else cleaned_of(test.of).cast
    return [source_text(one, cast) for one in (test.value, *_neighbours(test.value, cast.type.scale))]


def varied(cast: rules.Cast) -> list[str]:
    """The typical values, and some far from them."""
    silver_type, far = cast.type, []
    if silver_type.is_number:
        far = [source_text(one, cast) for one in map(Decimal, (10_000, 1_000_000, -4)) if silver_type.holds(one)]
    elif silver_type.kind not in ("text", "boolean"):
        moments = (_MOMENT + timedelta(days=days, hours=days % 8) for days in (3, 401, -401))
        far = [source_text(_as_type(moment, silver_type), cast) for moment in moments]
    return [*typical(cast)[:3], *far]


def _as_type(moment: datetime, silver_type: SilverType) -> Constant:
    local = moment if silver_type.kind == "timestamptz" else moment.replace(tzinfo=None)
    parts: dict[str, Constant] = {"date": local.date(), "time": local.time()}
    return parts.get(silver_type.kind, local)


def source_text(value: Constant, cast: rules.Cast) -> str:
    if isinstance(value, Decimal):
        spelling = cast.number_format
        plain = f"{value:,f}" if spelling.thousands else f"{value:f}"
        plain = plain.translate({ord(","): spelling.thousands, ord("."): spelling.decimal})
        if spelling.dash_for_cents and spelling.decimal not in plain:
            plain += f"{spelling.decimal}-"
        if spelling.negative and value < 0:
            plain = f"{plain.removeprefix('-')} {spelling.negative}"
        return (spelling.symbol or "") + plain
    if isinstance(value, date | time):
        return _written(value, cast.date_format) if cast.date_format else value.isoformat()
    return cell_text(value) or ""


def _written(value: date | time, date_format: str) -> str:
    if count := date_formats.TIME_COUNTS.get(date_format):
        moment = datetime.fromisoformat(f"{count.zero}T{value}" if isinstance(value, time) else value.isoformat())
        elapsed = moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.combine(count.zero, time(), UTC)
        return f"{round(Decimal(elapsed // timedelta(microseconds=1)) / count.unit, 10).normalize():f}"
    parts = date_formats.tokens(date_formats.alternatives(date_format)[0])
    return value.strftime("".join(_FOR_STRFTIME.get(one, f"%{one[-1]}") if one[0] == "%" else one for one in parts))


def _neighbours(value: Constant, scale: int) -> list[Constant]:
    if isinstance(value, bool):
        return [not value]
    if isinstance(value, Decimal):
        near = Decimal(f"{value:.{scale}f}")
        return [near - 1, near + 1]
    if isinstance(value, str):
        return ["!", f"{value}z"]
    if isinstance(value, time):
        return [time(0), time(23, 59)]
    day = timedelta(days=1)
    return [value + step for step, year in ((-day, 1), (day, 9999)) if value.year != year]
