"""Made-up tables, typed into a test as columns."""

import random

from seshat_engine.profile.measure import profile_snapshot
from seshat_engine.relationships.find import find_relationships
from seshat_engine.relationships.model import ProfiledTable
from tests.seshat_engine.profile.tables import snapshot_with


def table(folder, name, columns):
    snapshot = snapshot_with(folder, columns)
    return ProfiledTable(name, snapshot, profile_snapshot(snapshot).with_values({}, ()))


def found_in(folder, schema, **options):
    tables = [table(folder, name, columns) for name, columns in schema.items()]
    return {one.label: one for one in find_relationships(tables, **options)}


def ids(count, start=1):
    return list(range(start, start + count))


def draw(values, count, seed=0):
    return random.Random(f"{seed} {len(values)} {count}").choices(values, k=count)


def entity(key, count, **more):
    """A table with these keys, or with the numbers from 1 to `count`."""
    keys = ids(count) if isinstance(count, int) else count
    return {key: keys, "label": [f"Made up {key} {number}" for number in range(len(keys))], **more}
