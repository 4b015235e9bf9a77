"""The topics that people fill in, and who may edit each. A slug is the field's name in the engine's `Answers`."""

from dataclasses import dataclass
from typing import Literal

from seshat_engine.changes.authority import Candidate, NamedPeople, TrialScope
from seshat_engine.changes.classification import AccessRole, FieldClass, Handling
from seshat_engine.changes.contracts import ConsumerContract, ContractTerms
from seshat_engine.changes.cost import Ceiling, PastedQuery
from seshat_engine.changes.differences import RenameRuling
from seshat_engine.changes.findings import Role
from seshat_engine.changes.form_records import FormRecord, form_field
from seshat_engine.changes.handoff import ChangeRequest, Matter, Migration, Rollback
from seshat_engine.changes.lineage import DeclaredEdge
from seshat_engine.changes.quality import Threshold
from seshat_engine.changes.totals import ControlTotal
from seshat_engine.changes.validation import AreaNote


class Validity(FormRecord):
    valid_days: int = form_field("Days for which a packet is valid", None, 14, ge=1, le=365)


@dataclass(frozen=True)
class Topic:
    slug: str
    title: str
    record: type[FormRecord]
    role: Role  # whoever holds this on the authority card may write it, whatever their account's roles
    part: int  # the number of the packet's part that shows it
    intro: str
    key: tuple[str, ...] = ()  # the fields that tell its entries apart; none, where there is one entry
    people: tuple[str, ...] = ()  # the fields that name an account
    owner_field: str = ""  # the field that names an entry's owner
    owner_only: tuple[str, ...] = ()  # other fields that only the owner or a steward may change
    level: Literal["table", "team", "both"] = "table"
    stewards_only: bool = False  # it loosens a rule or names who signs, so being an analyst is not enough

    @property
    def for_team(self) -> bool:
        return self.level in ("team", "both")

    @property
    def for_table(self) -> bool:
        return self.level != "team"

    def key_of(self, entry: FormRecord) -> str:
        return " → ".join(filter(None, (str(getattr(entry, name)) for name in self.key)))


# fmt: off
_ALL = (
    Topic("request", "Request", ChangeRequest, "transformation_owner", 19,
          "Why this revision is wanted. Each revision has its own."),
    Topic("candidate", "Candidate", Candidate, "transformation_owner", 2,
          "What would be released. An export of the SQL drafts fills in the repository and the commit.", level="both"),
    Topic("people", "Authority card", NamedPeople, "data_steward", 3,
          "Who answers for what. One person may hold several roles.",
          people=tuple(NamedPeople.model_fields), level="both", stewards_only=True),
    Topic("scope", "Environments and fixtures", TrialScope, "platform_owner", 2,
          "Where a change may go, and what it may be tested on.", level="both", stewards_only=True),
    Topic("terms", "Contract terms", ContractTerms, "source_owner", 4,
          "They fill the blanks of a source contract when it is saved.", level="team"),
    Topic("rulings", "Renamed columns", RenameRuling, "source_owner", 5,
          "A column that vanishes beside a new one is a removal and an addition until you say otherwise.",
          key=("old",)),
    Topic("handling", "Handling of data", Handling, "data_steward", 6,
          "It holds for every field that says nothing else.", level="both"),
    Topic("classes", "Classification", FieldClass, "privacy_reviewer", 6,
          "Only for fields that differ from their table. A hash is not anonymous.", key=("field",), stewards_only=True),
    Topic("roles", "Roles in use", AccessRole, "platform_owner", 6,
          "The warehouse's roles that can read this data. Listing one grants nothing.", key=("name",), level="both"),
    Topic("edges", "Declared edges", DeclaredEdge, "data_steward", 7,
          "Steps that happen outside Seshat Web. Saving an edge again confirms it for this revision.",
          key=("upstream", "downstream")),
    Topic("areas", "Test areas", AreaNote, "quality_reviewer", 8,
          "Areas that no test covers: say how each was checked, or why it does not apply.",
          key=("area",), level="both", stewards_only=True),
    Topic("totals", "Control totals", ControlTotal, "quality_reviewer", 9,
          "What the source's own books say, to compare with the approved snapshot.", key=("window", "measure")),
    Topic("thresholds", "Quality thresholds", Threshold, "quality_reviewer", 10,
          "Each measure needs a threshold with an owner.",
          key=("dimension",), people=("owner",), level="both", stewards_only=True),
    Topic("matters", "Open matters", Matter, "data_steward", 11,
          "Known defects, and waivers that were granted elsewhere. Citing a waiver closes no gap.",
          key=("summary",), people=("disposer",), owner_field="disposer", owner_only=("kind", "is_closed")),
    Topic("ceiling", "Cost ceiling", Ceiling, "cost_owner", 12,
          "Every step of every plan is held to it.", people=("owner",), level="both", stewards_only=True),
    Topic("pasted", "Queries", PastedQuery, "cost_owner", 12,
          "The drafts and any SQL pasted here are planned in the sandbox. Pasted SQL is never run.", key=("name",)),
    Topic("consumers", "Consumers", ConsumerContract, "business_owner", 13,
          "Who relies on this table. The owner of each one that a change reaches acknowledges it.",
          key=("name",), people=("owner",), owner_field="owner", owner_only=("reads", "compatibility")),
    Topic("migration", "Migration", Migration, "platform_owner", 14,
          "A plan for someone else to carry out.", people=("operator",), level="both"),
    Topic("rollback", "Rollback", Rollback, "rollback_authority", 15,
          "What the operator needs to know. The last known good state is derived.", people=("operator",), level="both"),
    Topic("validity", "Expiry", Validity, "release_approver", 1,
          "A packet expires sooner if a role or waiver in it does.", level="team"),
)
# fmt: on
TOPICS = {topic.slug: topic for topic in _ALL}
