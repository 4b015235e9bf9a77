"""Limiting a table to named people."""

from collections.abc import Collection

from apps.accounts.models import Role, User
from apps.audit import services as audit
from apps.core.errors import Forbidden, Invalid
from apps.sources.models import Table
from apps.workflow.access import require_tables_open
from apps.workflow.editing import refresh_tables


def may_limit(table: Table, person: User) -> bool:
    return person.holds(Role.ADMIN) or (person.pk == table.owner_id and person.holds(Role.ANALYST))


def check_may_limit(table: Table, actor: User) -> None:
    """An admin need not be able to open the table, or nobody could mend a limit that names only people who left."""
    if not actor.holds(Role.ADMIN):
        require_tables_open(actor, [table.pk])
    if not may_limit(table, actor):
        raise Forbidden(f"Only {table.owner}, who added this table, or an admin can say who may open it.")


def people_called(usernames: Collection[str]) -> list[User]:
    people = list(User.objects.filter(username__in=usernames))
    if unknown := sorted(set(usernames) - {person.username for person in people}):
        raise Invalid(f"Nobody has the user name {unknown[0]!r}. Check its spelling.")
    return people


def limit_new_table(table_id: str, people: Collection[User], *, actor: User) -> None:
    """Call it in the transaction that adds the table, so that it is never open. Whoever adds it is named too."""
    if people:
        limit_table(table_id, {*people, actor}, actor=actor)


def limit_table(table_id: str, people: Collection[User], *, actor: User) -> None:
    """With no `people`, the table has no limit of its own. A removed table has one too, for its events and lookups."""
    with Table.locked_with_lookers([table_id]) as locked:
        table = Table.with_removed.get(pk=table_id)
        check_may_limit(table, actor)
        before = set(table.people.all())
        if before == set(people):
            return
        if table.connection and not before:
            raise Invalid(f"{table} comes from {table.connection}. An admin can limit that connection.")
        if people and actor not in people and not actor.holds(Role.ADMIN):
            raise Invalid("You would lock yourself out. Tick your own name too.")
        in_use = [one for one in locked.values() if one.readers.exists()]
        table.people.set(people)
        if not table.readers.exists() and people:
            raise Invalid("Nobody could open the table. Name an active person whom no other limit keeps from it.")
        if people and not all(one.readers.exists() for one in in_use):
            raise Invalid("Nobody could open a table that looks this one up. Name one of that table's people too.")
        names = sorted(person.username for person in people)
        audit.record("table.limited" if names else "table.opened", actor=actor, subject=table, people=names)
        refresh_tables(locked)
