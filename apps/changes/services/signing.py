"""Signatures. Only the named person gives one, without a token, and only for the version that they saw."""

from collections.abc import Sequence

from apps.accounts.models import User
from apps.changes.desk import Desk
from apps.changes.people import EDITOR_ROLES, is_named, require_named
from apps.changes.services.answering import FormValues, stamp, validated
from apps.core.errors import Conflict, Forbidden
from seshat_engine.changes.contracts import Acknowledgment
from seshat_engine.changes.form_records import Signoff
from seshat_engine.changes.handoff import REVIEWERS, Review, Subject
from seshat_engine.changes.labels import words
from seshat_engine.changes.validation import ApprovedTest
from seshat_engine.sql.reconciliation.model import GapAcceptance, GapExplanation

_CHANGED = "This changed after you opened the page. Look at it again first."


def acknowledge(desk: Desk, name: str, *, seen: str, actor: User) -> None:
    """`seen` is the revision's digest, then the hash of the consumer's contract."""
    consumer = next((one for one in desk.answers.consumers if one.name == name), None)
    if consumer is None:
        raise Conflict(_CHANGED)
    require_named(actor, consumer.owner, to=f"acknowledge a change for {name}")
    _require_seen(seen, desk.digest + consumer.hash)
    content = {"consumer": name, "digest": desk.digest, "contract_hash": consumer.hash}
    desk.store.save("acknowledgments", name, Acknowledgment.model_validate(stamp(actor) | content), actor=actor)


def approve_usage(desk: Desk, *, seen: str, actor: User) -> None:
    owner, usage = desk.facts.all_answers.people.platform_owner, desk.facts.usage
    require_named(actor, owner, to="approve the environment and the fixture")
    _require_seen(seen, usage.hash if usage else None)
    signoff = Signoff.model_validate(stamp(actor) | {"hash": seen})
    desk.store.save("scope_signoff", "", signoff, actor=actor)


def approve_test(desk: Desk, name: str, areas: Sequence[str], *, seen: str, actor: User) -> None:
    actor.require_in_person(to="approve a test")
    if refusal := desk.second_people.why_cannot_approve_test(name, actor):
        raise Forbidden(refusal)
    _require_seen(seen, next((one.fingerprint for one in desk.tests if one.name == name), None))
    approval = validated(ApprovedTest, stamp(actor) | {"name": name, "fingerprint": seen, "areas": areas})
    desk.store.save("approved_tests", name, approval, actor=actor)


def withdraw_approval(desk: Desk, name: str, *, actor: User) -> None:
    """Allowed only for a removed test. A failing test has to be fixed instead."""
    require_named(actor, desk.facts.all_answers.people.quality_reviewer, to="withdraw the approval of a test")
    _require_seen("removed", next((one.state for one in desk.facts.test_statuses if one.name == name), None))
    desk.store.save("approved_tests", name, None, actor=actor)


def subjects_of(desk: Desk, person: User) -> list[Subject]:
    """The subjects that this person may review. Only its author can lift a veto."""
    answers = desk.facts.all_answers
    named = [(one.subject, one.by) for one in answers.reviews if one.verdict == "veto"]
    named += [(subject, answers.people.holding(role)) for subject, role in REVIEWERS.items()]
    return list(dict.fromkeys(subject for subject, name in named if is_named(person, name)))


def review(desk: Desk, typed: FormValues, *, seen: str, actor: User) -> None:
    actor.require_in_person(to="give a review")
    given = validated(Review, {**typed, **stamp(actor), "digest": desk.digest})
    if given.subject not in subjects_of(desk, actor):
        raise Forbidden(
            f"The {words(given.subject)} review is given by the person whom the authority card names for it."
        )
    _require_seen(seen, desk.digest)
    desk.store.save("reviews", f"{given.subject} {actor.pk}", given, actor=actor)


def seen_of_totals(desk: Desk) -> str:
    return desk.totals_basis + desk.store.version("explanation", desk.totals_basis)


def explain_mismatch(desk: Desk, text: str, *, seen: str, actor: User) -> None:
    actor.require(*EDITOR_ROLES, to="explain a mismatch")
    actor.require_in_person(to="explain a mismatch")
    _require_seen(seen, seen_of_totals(desk) if desk.against_totals and desk.against_totals.mismatches else None)
    explanation = GapExplanation.model_validate(stamp(actor) | {"text": text})
    desk.store.save("explanation", desk.totals_basis, explanation, actor=actor)


def accept_explanation(desk: Desk, *, seen: str, actor: User) -> None:
    actor.require_in_person(to="accept an explanation")
    if refusal := desk.second_people.why_cannot_accept(actor):
        raise Forbidden(refusal)
    explanation = desk.store.version("explanation", desk.totals_basis)
    _require_seen(seen, seen_of_totals(desk) if explanation else None)
    desk.store.save("acceptance", explanation, GapAcceptance.model_validate(stamp(actor)), actor=actor)


def _require_seen(seen: str, current: str | None) -> None:
    if seen != current:
        raise Conflict(_CHANGED)
