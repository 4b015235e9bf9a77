"""How later apps take part in the workflow without being imported: each declares `HOOKS` in its own `hooks.py`."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from typing import Any

from django.apps import apps
from django.db.models import Q
from django.utils.module_loading import module_has_submodule

from apps.accounts.models import User
from apps.jobs.runner import JobAttempt
from apps.questions.question_list import QuestionItem
from apps.sources.models import Table
from apps.workflow.models import InboxItem
from apps.workflow.state import TableState


@dataclass(frozen=True)
class ExportPart:
    """Files that the export of an approved map can carry beside the five artifacts."""

    name: str  # as `include` spells it
    title: str
    files: Callable[[TableState], dict[str, str]]  # by path in the repository; made under the table's lock
    note: Callable[[TableState], str]  # for the export page
    objection: Callable[[TableState], str] = lambda state: ""  # why it cannot be asked for now
    prepare: Callable[[JobAttempt], None] = lambda attempt: None  # slow work, which the job does first


@dataclass(frozen=True)
class GitStatus:
    has_approval: bool  # on the main branch of some repository
    note: str
    next_action: str


@dataclass(frozen=True)
class Hooks:
    inbox_items: Callable[[TableState], Iterable[InboxItem]] = lambda state: ()
    warnings: Callable[[TableState], Iterable[str]] = lambda state: ()  # for the home page and the owner's inbox
    after_change: Callable[[TableState], None] = lambda state: None  # under the lock, before the two above are asked
    data_warnings: Callable[[Collection[str]], Iterable[str]] = lambda ids: ()  # for numbers that rest on these tables
    git_status: Callable[[TableState], GitStatus] | None = None  # asked of a table whose gate is cleared
    # The hashes of the files of each export of the approval in force that is on a repository's main branch.
    files_in_git: Callable[[TableState], Iterable[set[str]]] = lambda state: ()
    ruling_url: Callable[[QuestionItem], str] = lambda item: ""  # where it is asked for several tables at once
    export_parts: Sequence[ExportPart] = ()
    # Removing a table: first the locks that must come before the table's, then what its foreign keys do not settle.
    lock_for_removal: Callable[[str], None] = lambda table_id: None
    before_removal: Callable[[Table, User], None] = lambda table, actor: None
    # When the map takes these new source names, by old name. The table is locked.
    after_rename: Callable[[Table, Mapping[str, str]], None] = lambda table, names: None
    # For access checks: by route argument, a filter for the table that owns the object which the argument names.
    table_lookups: Mapping[str, Callable[[Any], Q]] = field(default_factory=dict)


@cache
def all_hooks() -> list[Hooks]:
    """In the order of INSTALLED_APPS. They load on first use, so a command that needs none starts sooner."""
    ours = (app for app in apps.get_app_configs() if app.name.startswith("apps."))
    return [import_module(f"{app.name}.hooks").HOOKS for app in ours if module_has_submodule(app.module, "hooks")]
