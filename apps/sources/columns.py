from collections.abc import Collection, Iterable

from apps.sources.models import KnownColumn, Table


def record_columns(table: Table, names: Iterable[str], *, sensitive: Collection[str]) -> None:
    KnownColumn.objects.bulk_create([KnownColumn(table=table, name=name) for name in names], ignore_conflicts=True)
    table.columns.filter(name__in=sensitive, is_sensitive=False).update(is_sensitive=True)


def sensitive_columns(table: Table) -> frozenset[str]:
    return frozenset(table.columns.filter(is_sensitive=True).values_list("name", flat=True))
