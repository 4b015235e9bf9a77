"""SQL for the parts of dates and times."""

from seshat_engine.maps import rules
from seshat_engine.sql.dates import at_zone
from seshat_engine.sql.quoting import case

_FIELDS = {"weekday": "isodow", "iso_week": "week"}


def date_part(value: str, rule: rules.DatePart) -> str:
    local = f"({at_zone(value, rule.zone)})" if rule.zone else value
    if rule.part == "date":
        found = f"{local}::date"
    elif rule.part == "month_start":
        found = f"date_trunc('month', {local}::timestamp)::date"
    else:
        found = f"date_part('{_FIELDS.get(rule.part, rule.part)}', {local})::{rule.type}"
    # A zone can carry a moment out of the years 1 to 9999.
    return case([(f"{local}::date BETWEEN '0001-01-01' AND '9999-12-31'", found)]) if rule.zone else found
