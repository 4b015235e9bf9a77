"""What people say of a set's relationships."""

from apps.sets.models import TableSet, Verdict
from seshat_engine.relationships.model import Relationship


def relationships_of(table_set: TableSet) -> list[Relationship]:
    """Those that have counts and that nobody has rejected, the confirmed ones first."""
    standing = table_set.relationships.exclude(verdict=Verdict.REJECTED)
    ordered = sorted(standing, key=lambda one: one.verdict != Verdict.CONFIRMED)
    return [one.measured for one in ordered if one.measured]
