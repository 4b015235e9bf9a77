"""The current state of a table's questions, computed from its map, decisions and answers."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property, partial
from typing import Literal

from django.db.models import Q
from django.utils import timezone

from apps.accounts.models import Role
from apps.mapping.draft import Draft
from apps.mapping.models import Decision, Revision
from apps.mapping.services import gold_names_of_others, last_edits
from apps.questions import earlier_maps
from apps.questions.links import question_url
from apps.questions.models import Answer, CarriedAnswer, Question
from apps.sources.columns import FormerName, flagged_columns, former_names
from seshat_engine.bundle import QuestionRecord
from seshat_engine.fingerprints import fingerprint
from seshat_engine.maps.decision_methods import DecisionMethod
from seshat_engine.maps.document import SourceMap
from seshat_engine.maps.questions import lookups, raise_questions, revisiting, rulings
from seshat_engine.maps.questions.model import RaisedQuestion

Status = Literal["open", "answered", "closed", "withdrawn"]

_UNCONFIRMED = "unconfirmed"  # no subject's fingerprint
_LEFT_OPEN = {Answer.Kind.SENT_BACK: "Sent back to the analyst:", Answer.Kind.REPLIED: "Asked again:"}


@dataclass(frozen=True)
class QuestionItem:
    question: Question
    raised: RaisedQuestion | None  # None if a person raised it, or its subject is gone
    last_answer: Answer | None
    source_map: SourceMap
    map_at_upgrade: SourceMap | None
    is_held_over: bool = False  # the map stopped raising it when one of its options was chosen
    decision: Decision | None = None  # the step's decision, where that answers the analyst's own question
    edited_after_ruling: bool = False  # whoever gave the last ruling went on to edit the map
    held_after_ruling: bool = False  # other personal data has moved into the column since
    carried: tuple[CarriedAnswer, ...] = ()  # the last answer's, through each rename since

    @property
    def id(self) -> str:
        return str(self.question)

    @property
    def url(self) -> str:
        return question_url(self.question.table_id, self.id)

    @property
    def wording(self) -> RaisedQuestion | Question:
        return self.raised or self.question

    @property
    def owner(self) -> str:
        """The role that must answer. Only an analyst's question can be referred, so a ruling stays with governance."""
        owner = self.wording.owner
        return Role.DATA_OWNER.value if self.question.is_referred and owner == Role.ANALYST else owner

    @property
    def owner_name(self) -> str:
        return str(Role(self.owner).label)

    @property
    def awaited_role(self) -> Role:
        return Role.ANALYST if self.sent_back else Role(self.owner)

    @property
    def awaited(self) -> str:
        """The person, or else the role, that it waits for."""
        return str(self.awaited_role.label if self.sent_back else self.question.assignee or self.owner_name)

    @property
    def is_ruling(self) -> bool:
        return bool(self.raised and self.raised.is_ruling)

    @property
    def is_settled_in_a_step(self) -> bool:
        return bool(self.raised and self.raised.settled_by and not (self.question.is_referred or self.left_open))

    @property
    def is_answerable(self) -> bool:
        return bool(self.raised or self.question.raised_by_id) and self.status != "withdrawn"

    @property
    def can_be_referred(self) -> bool:
        return self.is_answerable and self.owner == Role.ANALYST

    @property
    def can_be_taken_back(self) -> bool:
        return self.question.is_referred and self.status == "open" and self.last_answer is None

    @property
    def is_as_at_upgrade(self) -> bool:
        raised, then = self.raised, self.map_at_upgrade
        return bool(raised and then and raised.concerns(then) == raised.concerns(self.source_map))

    @cached_property
    def subject(self) -> str:
        """The fingerprint of what is being asked, of the rules that it concerns, and of whom it is asked."""
        if self.raised is None:
            asked = fingerprint(self.question.text) if self.question.raised_by_id else ""
        elif self.is_as_at_upgrade:
            asked = self.raised.fingerprint
        else:
            asked = self.raised.subject_in(self.source_map)
        return fingerprint([asked, self.owner]) if asked and self.question.is_referred else asked

    @property
    def last_word(self) -> Answer | None:
        """The latest answer, if it still applies. Earlier ones never do, so an edit cannot undo a change of mind."""
        last = self.last_answer
        has_lapsed = self.edited_after_ruling or self.held_after_ruling
        return last if last and (last.stands_for == self.subject or self.carrier) and not has_lapsed else None

    @property
    def carrier(self) -> Revision | None:
        """The rename that carried the last answer to what is asked now."""
        return next((one.revision for one in reversed(self.carried) if one.stands_for == self.subject), None)

    @property
    def answer(self) -> Answer | None:
        """The last word, if it settles the question."""
        return None if self.left_open else self.last_word

    @property
    def left_open(self) -> Answer | None:
        """The last word, if it sent the question back or asked it again."""
        last = self.last_word
        return last if last and last.kind in _LEFT_OPEN else None

    @property
    def sent_back(self) -> Answer | None:
        last = self.last_word
        return last if last and last.kind == Answer.Kind.SENT_BACK else None

    @property
    def awaits_agreement(self) -> bool:
        """Whether an option was chosen that would show a column's values, which only confirming does."""
        last = self.last_answer
        return bool(self.raised and self.raised.unmasks and last and last.stands_for == _UNCONFIRMED)

    @property
    def is_not_carried_out(self) -> bool:
        """Version 0.1.0 could store a choice and leave a rule that contradicts it. The option is then still offered."""
        answer, options = self.answer, self.raised.options if self.raised else ()
        return bool(answer and answer.kind == Answer.Kind.CHOSE and answer.resolution in [one.label for one in options])

    @property
    def status(self) -> Status:
        if self.answer:
            return "withdrawn" if self.answer.kind == Answer.Kind.WITHDRAWN else "answered"
        if self.decision:
            return "answered"
        return "open" if self.raised or self.question.raised_by_id else "closed"

    def record(self) -> QuestionRecord:
        resolution, by, at = "", None, None
        if answer := self.answer:
            resolution, by, at = f"{answer.resolution} {answer.note}".strip(), answer.answered_by, answer.created_at
        elif self.decision and self.raised:
            resolution, by, at = self.raised.current, self.decision.decided_by, self.decision.created_at
        elif (last := self.last_answer) and last.kind in _LEFT_OPEN and (self.left_open or self.status == "closed"):
            resolution, by, at = f"{_LEFT_OPEN[Answer.Kind(last.kind)]} {last.note}", last.answered_by, last.created_at
        return QuestionRecord(
            id=self.id,
            text=self.wording.text,
            why=self.wording.why,
            owner=self.owner,
            default=self.wording.default,
            status=self.status,
            resolution=resolution,
            answered_by=by.name_at(at) if by and at else "",
            answered_on=timezone.localdate(at) if at else None,
            carried_by=self.carrier.signed_as if self.answer and self.carrier else "",
        )


@dataclass(frozen=True)
class QuestionList:
    draft: Draft
    # The lookups whose dry run finds unmatched rows. That run depends on the masks, so it is asked for late.
    with_unmatched: Callable[[], Collection[str]] = tuple

    @cached_property
    def sensitive(self) -> frozenset[str]:
        return frozenset(self._held_at)

    @cached_property
    def _held_at(self) -> dict[str, datetime | None]:
        return flagged_columns(self.draft.table)

    @cached_property
    def raised(self) -> dict[str, RaisedQuestion]:
        draft, ids = self.draft, self.with_unmatched() if self.draft.source_map.lookups else ()
        return self._of_map | {one.key: one for one in lookups.questions(draft.counts, draft.source_map, ids)}

    @cached_property
    def _of_map(self) -> dict[str, RaisedQuestion]:
        """Those that need no dry run, as every ruling is."""
        draft, taken = self.draft, gold_names_of_others(self.draft.table)
        found = raise_questions(draft.counts, draft.source_map, sensitive=self.sensitive, taken_names=taken)
        return {raised.key: raised for raised in found}

    @cached_property
    def answers(self) -> list[Answer]:
        """Every answer ever given, the oldest first."""
        return list(Answer.objects.filter(question__table=self.draft.table).select_related("answered_by"))

    @cached_property
    def items(self) -> list[QuestionItem]:
        return self._items_of(self._stored)

    def _items_of(self, questions: Iterable[Question]) -> list[QuestionItem]:
        last_answers = {answer.question_id: answer for answer in self.answers}
        return [self._item(question, last_answers.get(question.pk)) for question in questions]

    @property
    def open_items(self) -> list[QuestionItem]:
        return [item for item in self.items if item.status == "open"]

    @cached_property
    def masked(self) -> frozenset[str]:
        """Columns that were ever flagged as personal, less those that a current ruling lets everyone see."""
        if not self.sensitive:
            return self.sensitive
        # Nearly every page asks, and working out a wide table's other questions would slow them all.
        unmasking = {key for key, raised in self._of_map.items() if raised.unmasks}
        return self._masked_despite(self._items_of(one for one in self._stored if one.key in unmasking))

    @cached_property
    def unruled(self) -> frozenset[str]:
        """The masked columns, less those that governance has allowed as a keyed hash."""
        if not self.masked:
            return self.masked
        rulings = self._items_of(
            one for one in self._stored if (raised := self._of_map.get(one.key)) and raised.is_ruling
        )
        return self.masked.difference(item.question.column for item in rulings if item.answer)

    def masked_under(self, source_map: SourceMap) -> frozenset[str]:
        """The columns that would be masked if this were the map, since a change can end a ruling or revive one."""
        raised = {one.key: one for one in rulings.questions(self.draft.counts, source_map, self.sensitive)}
        ruled = [item for item in self.items if item.question.key in raised]
        return self._masked_despite([replace(item, raised=raised[item.question.key]) for item in ruled])

    @property
    def fingerprint(self) -> str:
        """A fingerprint of what people asked and answered. Questions raised by a new snapshot alone are left out."""
        answered = {answer.question_id for answer in self.answers}
        touched = (one for one in self._stored if one.pk in answered or one.raised_by_id or one.is_referred)
        return fingerprint(
            [
                [item.id, item.question.is_referred, item.last_answer.pk if item.last_answer else None]
                for item in self._items_of(touched)
                if item.status != "withdrawn"
            ]
        )

    def find(self, question_id: str) -> QuestionItem | None:
        return next((item for item in self.items if item.id == question_id), None)

    def subject_after_choice(self, question: Question, label: str) -> str:
        """What an answer stands for once its option has made this map."""
        item = self.unanswered(question, label)
        # Choosing never unmasks a column. If the map would show it, governance has still to agree to that.
        return _UNCONFIRMED if item.raised and item.raised.unmasks else item.subject

    def unanswered(self, question: Question, label: str = "") -> QuestionItem:
        """The question as this map asks it or, if the option with this label has ended it, as it is held over."""
        # This map has had no dry run yet, so any of its lookups may have unmatched rows.
        lookup_ids = [lookup.id for lookup in self.draft.source_map.lookups]
        item = (replace(self, with_unmatched=lambda: lookup_ids) if lookup_ids else self)._as_raised(question, None)
        if item.raised is None and (earlier := self._earlier(question)):
            item = replace(item, raised=revisiting.held_over(earlier, item.source_map, label, still_stands=True))
        return item

    def _masked_despite(self, items: list[QuestionItem]) -> frozenset[str]:
        shown = {
            item.raised.column: item.answer.created_at
            for item in items
            if item.raised and item.raised.unmasks and item.answer
        }
        masked, unpivot = self.sensitive.difference(shown), self.draft.source_map.unpivot
        masked = masked.union(unpivot.columns) if unpivot and unpivot.value_to in masked else masked
        # Earlier snapshots and signed maps have a renamed column under its former name, which is masked with it.
        hidden = {one.name for one in self._former_names if one.now in masked}
        ruled = {one.name for one in self._former_names if one.is_covered_by(shown.get(one.now), self._held_at)}
        return (masked | hidden) - ruled

    @cached_property
    def _former_names(self) -> list[FormerName]:
        return [one for one in former_names(self.draft.table) if one.name not in self.draft.run.counts.by_name]

    def _item(self, question: Question, last_answer: Answer | None) -> QuestionItem:
        item = self._as_raised(question, last_answer)
        if earlier := self._earlier(question):
            item = self._revisited(item, earlier)
        if item.raised and item.is_settled_in_a_step:
            return replace(item, decision=self._settling_decision(item.raised))
        return item

    def _as_raised(self, question: Question, last_answer: Answer | None) -> QuestionItem:
        known = self.raised if question.key.startswith(lookups.KEY) else self._of_map
        raised, upgraded = known.get(question.key), self._revisions.get(question.revision_at_upgrade_id)
        edited_after_ruling = bool(raised and raised.is_ruling and last_answer and self._edited_after(last_answer))
        held_at = self._held_at.get(question.column) if raised and raised.is_ruling else None
        return QuestionItem(
            question,
            raised,
            last_answer,
            self.draft.source_map,
            map_at_upgrade=earlier_maps.map_in(upgraded.document) if upgraded else None,
            edited_after_ruling=edited_after_ruling,
            held_after_ruling=bool(held_at and last_answer and held_at > last_answer.created_at),
            carried=tuple(self._carried.get(last_answer.pk, ())) if last_answer else (),
        )

    @cached_property
    def _carried(self) -> dict[int, list[CarriedAnswer]]:
        found: dict[int, list[CarriedAnswer]] = {}
        carried = CarriedAnswer.objects.filter(revision__table=self.draft.table).select_related("revision__author")
        for one in carried.defer("revision__document") if self.draft.rename_steps else ():
            found.setdefault(one.answer_id, []).append(one)
        return found

    def _earlier(self, question: Question) -> RaisedQuestion | None:
        """The question as it was before one of its options was chosen."""
        if (revision := self._revisions.get(question.chosen_over_id)) is None:
            return None
        return earlier_maps.questions_on(revision.document, self.draft.mapped.counts_json, self.sensitive).get(
            question.key
        )

    def _revisited(self, item: QuestionItem, earlier: RaisedQuestion) -> QuestionItem:
        if item.raised:
            return replace(item, raised=revisiting.with_way_back(item.raised, earlier)) if item.last_word else item
        choices = (one for one in reversed(self.answers) if one.kind == Answer.Kind.CHOSE)
        choice = next(one for one in choices if one.question_id == item.question.pk)
        hold = partial(revisiting.held_over, earlier, item.source_map, choice.resolution)
        held = replace(item, raised=hold(still_stands=True), is_held_over=True)
        if held.last_word == choice:
            return held
        # The choice has been overruled, so its owner is asked again, unless the subject itself is gone.
        is_overruled = earlier.describe and earlier.describe(item.source_map) and not held.is_as_at_upgrade
        return replace(held, raised=hold(still_stands=False)) if held.last_word or is_overruled else item

    def _settling_decision(self, raised: RaisedQuestion) -> Decision | None:
        """The step's decision, unless the question's rules have changed since in a way that is still undecided."""
        draft = self.draft
        subject = raised.settled_by
        # A question that is held over is no longer among those raised.
        known = self._settling if raised.key in self.raised else draft.decisions
        decision = known.get(subject) if subject else None
        if decision is None:
            return None
        if draft.undecided and decision.revision_id != draft.revision.pk:
            then = self._decided_on(decision)
            has_changed = raised.concerns(earlier_maps.map_in(then.document)) != raised.concerns(draft.source_map)
            if has_changed and set(draft.undecided) - set(replace(draft, revision=then).subjects):
                return None
        if decision.method == DecisionMethod.ANSWER:
            # It was made by answering another question, so this one is credited to the decision before it.
            about = Q(subject=decision.subject) | Q(carried__subject=decision.subject)
            before = draft.table.decisions.filter(about, step=decision.step, pk__lt=decision.pk)
            return before.exclude(method=DecisionMethod.ANSWER).last()
        return decision

    @cached_property
    def _settling(self) -> dict[tuple[int, str], Decision]:
        return self.draft.decisions_on(one.settled_by for one in self.raised.values() if one.settled_by)

    @cached_property
    def _stored(self) -> list[Question]:
        return list(self.draft.table.questions.select_related("assignee", "raised_by"))

    @cached_property
    def _revisions(self) -> dict[int | None, Revision]:
        """The revisions that the questions refer to, by primary key, with today's source names."""
        wanted = {pk for one in self._stored for pk in (one.chosen_over_id, one.revision_at_upgrade_id)}
        current = self.draft.revision
        earlier = Revision.objects.in_bulk(wanted - {None, current.pk})
        return {current.pk: current} | {pk: self.draft.with_current_names(one) for pk, one in earlier.items()}

    def _decided_on(self, decision: Decision) -> Revision:
        if decision.revision_id not in self._revisions:
            self._revisions[decision.revision_id] = self.draft.with_current_names(decision.revision)
        return self._revisions[decision.revision_id]

    def _edited_after(self, answer: Answer) -> bool:
        """Whether the answerer later edited the map. Editors may not rule, even by ruling first."""
        return self._last_edits.get(answer.answered_by_id, answer.created_at) > answer.created_at

    @cached_property
    def _last_edits(self) -> dict[int, datetime]:
        return last_edits(self.draft.table, {answer.answered_by_id for answer in self.answers})
