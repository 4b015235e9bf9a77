"""Nobody approves their own contract or test, or accepts their own explanation. This says who may instead."""

from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property, partial

from apps.accounts.models import Role, User
from apps.builds.reconciliations import ReconciliationStatus
from apps.changes.people import EDITOR_ROLES, STEWARD_ROLES, is_named, name_of, why_cannot_approve
from apps.changes.statement_store import StatementStore
from apps.sources.models import Table
from seshat_engine.changes.authority import NamedPeople


@dataclass(frozen=True)
class SecondPeople:
    table: Table
    store: StatementStore
    people: NamedPeople
    totals_basis: str

    def why_cannot_approve_contract(self, person: User) -> str:
        return why_cannot_approve(person, self._contract_owner, self._barred(self._contract_authors), "contract")

    def why_cannot_approve_test(self, name: str, person: User) -> str:
        return why_cannot_approve(person, self.people.quality_reviewer, self._barred(self._test_authors[name]), "test")

    def why_cannot_accept(self, person: User) -> str:
        """Of the explanation of a mismatch with the control totals."""
        if not (person.holds(*STEWARD_ROLES) or is_named(person, self.people.business_owner)):
            return "The business owner, or someone with the governance or data owner role, accepts an explanation."
        if person in self._barred(self._explainers, STEWARD_ROLES):
            return "You explained this mismatch, so another person has to accept the explanation."
        return ""

    def to_ask(self, in_warehouse: ReconciliationStatus | None) -> dict[tuple[str, str], str]:
        """Whom each such gap names, by its kind and subject. Pass the warehouse's run if the packet cites that."""
        people, accepting = self.people, (in_warehouse or self).why_cannot_accept
        asked = {
            ("contract_unapproved", ""): self._first(self._contract_owner, self.why_cannot_approve_contract),
            ("reconciliation_pending", ""): self._first(people.business_owner, accepting),
        }
        for name in list(self._test_authors):
            refusal = partial(self.why_cannot_approve_test, name)
            asked["test_not_approved", name] = self._first(people.quality_reviewer, refusal)
        return asked

    def _barred(self, authors: list[User], roles: Collection[Role] = EDITOR_ROLES) -> list[User]:
        """Every author or, if that leaves nobody to sign, the last one. Two people have then still seen it."""
        is_anyone_left = any(person.holds(*roles) and person not in authors for person in self._readers)
        return authors if is_anyone_left else authors[-1:]

    def _first(self, named: str, refusal: Callable[[User], str]) -> str:
        """The person named, unless they are refused. Then the first who is not, or nobody."""
        if not any(is_named(person, named) and refusal(person) for person in self._readers):
            return named
        return next((name_of(person) for person in self._readers if not refusal(person)), "")

    @cached_property
    def _readers(self) -> list[User]:
        """Governance and data owners first."""
        return sorted(self.table.readers.order_by("pk"), key=lambda person: not person.holds(*STEWARD_ROLES))

    @property
    def _contract_owner(self) -> str:
        return str((self.store.content("contract") or {}).get("owner", ""))

    @cached_property
    def _contract_authors(self) -> list[User]:
        """Who has saved it since it was last approved, in order."""
        since = int(self.store.version("contract_signoff") or 0)
        saves = self.store.statements.filter(topic="contract", pk__gt=since).defer("content")
        return [one.author for one in saves.order_by("pk")]

    @cached_property
    def _test_authors(self) -> defaultdict[str, list[User]]:
        """Of any version, or one could approve one's own test after another's slight edit."""
        authors = defaultdict(list)
        for version in self.table.case_versions.select_related("author").order_by("pk"):
            authors[str(version)].append(version.author)
        return authors

    @cached_property
    def _explainers(self) -> list[User]:
        saves = self.store.statements.filter(topic="explanation", key=self.totals_basis)
        return [one.author for one in saves.order_by("pk")]
