"""Keeps a repository's migrations runnable in name order, whichever table was exported first or last."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from graphlib import CycleError, TopologicalSorter

from seshat_engine.errors import InputError
from seshat_engine.exports import draft_files
from seshat_engine.exports.git.tree import Tree
from seshat_engine.sql.migrations import tables_built, tables_needed
from seshat_engine.sql.stamp import parse_stamp

_OWN_SILVER = re.compile(r"^-- Builds the star from (\S+)\.\r?$", re.MULTILINE)


def places_to_keep(tree: Tree, table_id: str, migrations: Mapping[str, str]) -> dict[str, str]:
    """For each new migration, the earlier one whose number it must take, if someone's own migration builds on it.

    Under a new number it would run after theirs, which would then fail on an empty warehouse.
    """
    tables = {label for text in migrations.values() for label in tables_built(text)}
    earlier: dict[str, str] = {}
    for path in _numbered_paths(tree.paths):
        if draft_files.is_draft_path(path, table_id):
            earlier[draft_files.layer_of(path)] = path
        elif len(earlier) == len(migrations):
            text = tree.read(path) or ""
            if tables & _needs(path, text):  # that map's migration would have to move as well
                tables |= tables_built(text)
            elif not parse_stamp(text) and any(_uses(text, *label.split(".")) for label in tables):
                return {new: earlier[draft_files.layer_of(new)] for new in migrations}
    return {}


def _uses(sql: str, schema: str, name: str) -> bool:
    return bool(re.search(rf'\b{schema}"?\."?{name}\b|\b(in|on)\s+schema\s+"?{schema}\b', sql, re.IGNORECASE))


def with_a_taken_number(tree: Tree, paths: Iterable[str]) -> list[str]:
    """The migrations whose number another has too, as happens when two branches are merged."""
    numbers = Counter(map(draft_files.number_of, _numbered_paths(tree.paths)))
    return [path for path in _numbered_paths(paths) if numbers[draft_files.number_of(path)] > 1]


def in_running_order(tree: Tree) -> dict[str, str]:
    """The changes that put each migration after those which build the tables that it reads or shares.

    One that comes too early is retired, and written again under the next number. Its attestation names it without a
    number, so that still holds.
    """
    texts = _migrations(tree)
    ours = {path: text for path, text in texts.items() if parse_stamp(text)}
    built = {path: tables_built(text) for path, text in ours.items()}
    needed = {path: _needs(path, text) for path, text in ours.items()}
    needs = {path: [one for one in ours if built[one] & needed[path]] for path in ours}
    moved: list[str] = []
    try:
        for path in TopologicalSorter(needs).static_order():
            if any(builder > path or builder in moved for builder in needs[path]):
                moved.append(path)
    except CycleError as error:
        raise InputError(
            f"Nothing was written, because {' and '.join(sorted(set(error.args[1])))} each need a table that another "
            "of them builds. At the checkpoint, let one map build all the dimensions that they share."
        ) from None
    for path in moved:
        _check_none_builds_on(path, built[path], {one: text for one, text in texts.items() if one not in ours})
    new_paths = draft_files.next_numbers(moved, tree.paths)
    return dict.fromkeys(moved, draft_files.RETIRED) | {new_paths[path]: ours[path] for path in moved}


def check_nothing_is_stranded(before: Tree, after: Tree) -> None:
    """Refuses to withdraw the migration of a silver table that another map's migration reads."""
    ours = {path: text for path, text in _migrations(after).items() if parse_stamp(text)}
    withdrawn = {label for text in _migrations(before).values() if parse_stamp(text) for label in tables_built(text)}
    withdrawn -= {label for text in ours.values() for label in tables_built(text)}
    for path, text in ours.items():
        if lost := sorted(label for label in withdrawn & tables_needed(text) if label.startswith("silver")):
            raise InputError(
                f"Nothing was written, because {path} reads {lost[0]}, which no migration would build any more. "
                "Export with the SQL drafts, and let them build that table under the same name."
            )


def _check_none_builds_on(moved: str, tables: set[str], theirs: Mapping[str, str]) -> None:
    for path, text in theirs.items():
        if path > moved and (used := sorted(label for label in tables if _uses(text, *label.split(".")))):
            raise InputError(
                f"Nothing was written, because {path} builds on {used[0]}, which must now be built later, after the "
                "tables that its map relies on. Leave only a comment in that file, export again, and then add its SQL "
                "under the next number."
            )


def _needs(path: str, text: str) -> set[str]:
    """The tables that must be built before one of our migrations runs. Gold's does not name its own silver as one."""
    return tables_needed(text) | (set(_OWN_SILVER.findall(text)) if draft_files.layer_of(path) == "gold" else set())


def _migrations(tree: Tree) -> dict[str, str]:
    return tree.read_all(_numbered_paths(tree.paths))


def _numbered_paths(paths: Iterable[str]) -> list[str]:
    return sorted(path for path in paths if draft_files.unnumbered(path) != path)
