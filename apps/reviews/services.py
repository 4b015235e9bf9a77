"""Submitting and reviewing. The caller holds the table's lock, so no edit lands between a check and a signature."""

from collections.abc import Container, Mapping, Sequence

from django.db import transaction

from apps.accounts.models import Role, User
from apps.audit import services as audit
from apps.audit.models import Event
from apps.core.errors import Conflict, Forbidden, Invalid
from apps.core.validation import save_valid
from apps.mapping.draft import Draft
from apps.mapping.services import editor_ids
from apps.reviews import rules
from apps.reviews.models import MAX_TEXT, Approval, Ending, Policy, Remark, Sitting, Submission
from apps.reviews.rounds import LoosePin, PinFault, Round, Rounds, approvals_relying_on, describe_pins
from apps.sources.models import Snapshot
from seshat_engine.bundle import SealedBundle
from seshat_engine.markup.escaping import without_passwords


@transaction.atomic
def set_required_reviewers(number: int, *, actor: User) -> None:
    """Applies to future submissions. A pending one keeps the reviewers that it named."""
    actor.require(Role.ADMIN, to="set how many reviewers a map needs")
    policy = Policy.current()
    policy.reviewers_required = number
    save_valid(policy)
    audit.record("policy.changed", actor=actor, subject=policy, reviewers_required=number)


def objection_to(reviewer: User, rounds: Rounds, *, submitter: User | None = None) -> str | None:
    """Why this person cannot review the table's map, also if `submitter` were to submit it now."""
    submitter_ids = rounds.submitter_ids | ({submitter.pk} if submitter else set())
    person = _as_person(reviewer, rounds.reader_ids)
    return rules.objection_to(person, submitter_ids=submitter_ids, editor_ids=rounds.editor_ids)


def check_may_submit(actor: User) -> None:
    actor.require_in_person(to="submit a map")
    actor.require(Role.ANALYST, to="submit a map")


def submit(
    rounds: Rounds,
    draft: Draft,
    bundle: SealedBundle,
    *,
    content: str,
    snapshots: Mapping[str, Snapshot],
    sitting: Sitting | None,
    reviewers: Sequence[User],
    actor: User,
) -> None:
    """`snapshots` has, by table, the one that each lookup was tried on."""
    check_may_submit(actor)
    if rounds.pending:
        raise Conflict("This map is already waiting for review. Withdraw it, or hand it to another reviewer.")
    if objections := rules.objections_to_reviewers(
        [_as_person(reviewer, rounds.reader_ids) for reviewer in reviewers],
        required=Policy.current().reviewers_required,
        submitter_ids={*rounds.submitter_ids, actor.pk},
        editor_ids=rounds.editor_ids,
    ):
        raise Invalid(" ".join(objections))
    assert draft.run.snapshot, "a table with no data has a blocker"
    submission = Submission.objects.create(
        table=draft.table,
        revision=draft.revision,
        snapshot=draft.run.snapshot,
        bundle_text=bundle.text,
        digest=bundle.digest,
        content=content,
        submitted_by=actor,
        signed_as=actor.full_name,
        sitting=sitting,
    )
    for pin in bundle.open().lookups if snapshots else ():
        submission.pins.create(
            other=Submission.objects.filter(table=pin.table, digest=pin.digest, ending=None).latest("id"),
            snapshot=snapshots[pin.table],
            columns=pin.columns,
            dimensions=pin.dimensions,
            relied_on=pin.relied_on,
        )
    for seat, reviewer in enumerate(reviewers):
        submission.assignments.create(seat=seat, reviewer=reviewer, assigned_by=actor)
    names = [reviewer.username for reviewer in reviewers]
    _record("submitted", submission, actor, reviewers=names)


def withdraw(rounds: Rounds, *, digest: str, actor: User) -> None:
    actor.require_in_person(to="withdraw a submission")
    actor.require(Role.ANALYST, to="withdraw a submission")
    pending = _require_pending(rounds)
    _require_same_digest(pending, digest)
    end(pending, Ending.Kind.WITHDRAWN, actor=actor)


def hand_over(rounds: Rounds, *, digest: str, leaving: User, taking: User, actor: User) -> None:
    """An analyst may replace any reviewer who has not signed. A reviewer may pass on their own review."""
    actor.require_in_person(to="hand a review to someone else")
    if actor != leaving:
        actor.require(Role.ANALYST, to="hand over someone else's review")
    pending = _require_pending(rounds)
    _require_same_digest(pending, digest)
    if leaving not in pending.awaited:
        raise Conflict(f"This map is not waiting for {leaving}.")
    if taking in pending.seats.values():
        raise Invalid(f"{taking} is a reviewer of this map already. Choose someone else.")
    if objection := objection_to(taking, rounds):
        raise Invalid(objection)
    seats = {reviewer: seat for seat, reviewer in pending.seats.items()}
    pending.submission.assignments.create(seat=seats[leaving], reviewer=taking, assigned_by=actor)
    _record("handed_over", pending.submission, actor, leaving=leaving.username, taking=taking.username)


def round_to_review(rounds: Rounds, *, digest: str, actor: User) -> Round:
    actor.require_in_person(to="review a map")
    actor.require(*rules.REVIEWER_ROLES, to="review a map")
    pending = _require_pending(rounds)
    if actor not in pending.seats.values():
        raise Forbidden(f"This map was sent to {' and '.join(map(str, pending.seats.values()))}, not to you.")
    if objection := objection_to(actor, rounds):
        raise Forbidden(objection)
    _require_same_digest(pending, digest)
    return pending


def approve(rounds: Rounds, *, digest: str, comment: str, actor: User) -> None:
    pending = round_to_review(rounds, digest=digest, actor=actor)
    if actor not in pending.awaited:
        raise Conflict("You have approved this map already.")
    # After a revocation older edits count again, which can make an editor of someone who has signed this round.
    if editor := next((one for one in pending.approvals if one.reviewer_id in rounds.editor_ids), None):
        raise Conflict(f"{editor.signed_as} now counts as an editor, so the map needs a new submission without them.")
    if loose := [one for one in rounds.loose_pins(pending) if not _is_signed_ahead(one, pending, actor)]:
        raise Conflict(f"{describe_pins(loose)} This map can be approved only once that is.")
    approval = Approval(
        submission=pending.submission,
        reviewer=actor,
        signed_as=actor.full_name,
        role=_signing_role(actor),
        comment=comment.strip(),
        notes=_independence_notes(actor, rounds),
    )
    save_valid(approval)
    _record("approved", pending.submission, actor, role=approval.role)


def reject(rounds: Rounds, *, digest: str, reason: str, actor: User) -> None:
    pending = round_to_review(rounds, digest=digest, actor=actor)
    if not reason.strip():
        raise Invalid("Say why you reject the map, so that the analyst knows what to change.")
    end(pending, Ending.Kind.REJECTED, reason=reason, actor=actor)


def revoke(rounds: Rounds, *, digest: str, reason: str, actor: User) -> None:
    """Anyone with a reviewer's role may revoke: it can only block work, and whoever signed may have left."""
    actor.require_in_person(to="revoke an approval")
    actor.require(*rules.REVIEWER_ROLES, to="revoke an approval")
    if rounds.standing is None:
        raise Conflict("No approval is in force. Someone may have revoked it since you opened this page.")
    _require_same_digest(rounds.standing, digest)
    if not reason.strip():
        raise Invalid("Say why you revoke the approval. The reason goes to each repository that holds it.")
    end(rounds.standing, Ending.Kind.REVOKED, reason=reason, actor=actor)


def revoke_relying(table_id: str, *, reason: str, actor: User) -> list[str]:
    """Revokes the approvals that rely on this table's. Returns their tables."""
    relying = approvals_relying_on(table_id)
    why = f"It relies on {table_id}, whose approval was revoked: {reason.strip()}"
    for standing in relying.values():
        end(standing, Ending.Kind.REVOKED, reason=why[:MAX_TEXT], actor=actor)
    return list(relying)


def withdraw_if_overtaken(rounds: Rounds, pending: Round, content: str) -> bool:
    """Ends a waiting round that can never be approved, as its map or a table that it pinned has moved on."""
    lost = [one for one in rounds.loose_pins(pending) if one.fault not in (PinFault.WAITING, PinFault.REOPENED)]
    if not lost and pending.submission.content == content:
        return False
    end(pending, Ending.Kind.OVERTAKEN, reason=describe_pins(lost), actor=None)
    return True


def end(ended: Round, kind: Ending.Kind, *, reason: str = "", actor: User | None) -> None:
    ending = Ending(submission=ended.submission, kind=kind, reason=reason.strip())
    if actor:
        ending.ended_by, ending.signed_as, ending.role = actor, actor.full_name, _signing_role(actor)
    save_valid(ending)
    details = {"reason": without_passwords(ending.reason)} if ending.reason else {}
    _record(kind, ended.submission, actor, **details)


def remark(submission: Submission, *, step: int | None, column: str, text: str, actor: User) -> None:
    actor.require(Role.ANALYST, *rules.REVIEWER_ROLES, to="comment on a review")
    if not text.strip():
        raise Invalid("Write your comment first.")
    save_valid(Remark(submission=submission, step=step, column=column, text=text.strip(), author=actor))
    _record("commented", submission, actor)


def _record(what: str, about: Submission, actor: User | None, **details: str | list[str]) -> None:
    revision = about.revision.number
    audit.record(f"map.{what}", actor=actor, subject=about.table, revision=revision, digest=about.digest, **details)


def _as_person(user: User, reader_ids: Container[int] = ()) -> rules.Person:
    return rules.Person(user.pk, user.full_name, user.roles, user.pk in reader_ids, user.is_active)


def _signing_role(user: User) -> str:
    return rules.signing_role(_as_person(user)) or ""


def _require_pending(rounds: Rounds) -> Round:
    if rounds.pending is None:
        raise Conflict("Nothing is waiting for review. It was decided, withdrawn or changed since you opened it.")
    return rounds.pending


def _require_same_digest(seen: Round, digest: str) -> None:
    if digest != seen.submission.digest:
        raise Conflict("The map changed after you opened it. Read the changes, then decide.")


def _is_signed_ahead(loose: LoosePin, pending: Round, reviewer: User) -> bool:
    """In a sitting with several reviewers, all but the last sign while the tables that are pinned still wait."""
    is_last = pending.awaited == [reviewer]
    return (
        loose.fault == PinFault.WAITING and not is_last and loose.pin.other.approvals.filter(reviewer=reviewer).exists()
    )


def _independence_notes(reviewer: User, rounds: Rounds) -> list[str]:
    """Notes for the attestation, where an author of the map had a hand in the reviewer's account, name or role."""
    author_ids = editor_ids(rounds.table, since=None) | rounds.submitter_ids
    authors = {author.username: author for author in User.objects.filter(pk__in=author_ids)}
    notes = []
    for event in Event.objects.filter(subject=reviewer.audit_name, actor__in=authors):
        author = f"{authors[event.actor]}, who edited or submitted this map,"
        if event.action in ("person.renamed", "person.email_changed") and event.actor == reviewer.username:
            continue
        if event.action == "person.added":
            notes.append(f"{author} created the account of {reviewer}.")
        elif event.action == "person.reset_link_made":
            notes.append(f"{author} made a link that sets the password of {reviewer}.")
        elif event.action == "person.email_changed" and not reviewer.sso_subject:
            notes.append(f"{author} changed the address for the password links of {reviewer}.")
        elif event.action == "person.renamed":
            notes.append(f"{author} changed the name of {reviewer} from {event.details['old']}.")
        elif set(event.details.get("gained", ())) & set(rules.REVIEWER_ROLES):
            notes.append(f"{author} gave {reviewer} a reviewer's role.")
    return list(dict.fromkeys(notes))
