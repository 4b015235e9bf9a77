"""Signatures. The caller holds the table's lock, which edits take too, so none lands between check and signature."""

from collections.abc import Sequence

from apps.accounts.models import Role, User
from apps.audit import services as audit
from apps.audit.models import Event
from apps.core.errors import Conflict, Forbidden, Invalid
from apps.core.validation import save_valid
from apps.engine.bundle import SealedBundle
from apps.mapping.draft import Draft
from apps.reviews import rules
from apps.reviews.models import Approval, Ending, Policy, Submission
from apps.reviews.rounds import Round, Rounds


def as_person(user: User) -> rules.Person:
    return rules.Person(user.pk, user.full_name, user.roles if user.is_active else [])


def check_may_submit(actor: User) -> None:
    actor.require_in_person(to="submit a map")
    actor.require(Role.ANALYST, to="submit a map")


def submit(
    rounds: Rounds, draft: Draft, bundle: SealedBundle, *, content: str, reviewers: Sequence[User], actor: User
) -> None:
    check_may_submit(actor)
    if rounds.pending:
        raise Conflict("This map is already waiting for review. Withdraw it, or hand it to another reviewer.")
    if rounds.clears(content):
        raise Conflict("This map is approved already.")
    if objections := rules.objections_to_panel(
        [as_person(reviewer) for reviewer in reviewers],
        required=Policy.current().reviewers_required,
        submitter_id=actor.pk,
        editor_ids=rounds.editor_ids,
    ):
        raise Invalid(" ".join(objections))
    submission = Submission.objects.create(
        table=draft.table,
        revision=draft.revision,
        snapshot_id=draft.run.snapshot_id,
        bundle_text=bundle.text,
        digest=bundle.digest,
        content=content,
        submitted_by=actor,
        signed_as=actor.full_name,
    )
    for seat, reviewer in enumerate(reviewers):
        submission.assignments.create(seat=seat, reviewer=reviewer, assigned_by=actor)
    names = [reviewer.username for reviewer in reviewers]
    audit.record("map.submitted", actor=actor, subject=draft.table, digest=bundle.digest, reviewers=names)


def round_to_review(rounds: Rounds, *, digest: str, actor: User) -> Round:
    actor.require_in_person(to="review a map")
    pending = rounds.pending
    if pending is None:
        raise Conflict("Nothing is waiting for review. The map may have changed since you opened it.")
    if actor not in pending.seats.values():
        raise Forbidden(f"This map was sent to {' and '.join(map(str, pending.seats.values()))}, not to you.")
    submitter_id = pending.submission.submitted_by_id
    if objection := rules.objection_to(as_person(actor), submitter_id=submitter_id, editor_ids=rounds.editor_ids):
        raise Forbidden(objection)
    if digest != pending.submission.digest:
        raise Conflict("The map changed after you opened it. Read the changes, then decide.")
    return pending


def approve(rounds: Rounds, *, digest: str, comment: str, actor: User) -> None:
    pending = round_to_review(rounds, digest=digest, actor=actor)
    if actor not in pending.awaited:
        raise Conflict("You have approved this map already.")
    approval = Approval(
        submission=pending.submission,
        reviewer=actor,
        signed_as=actor.full_name,
        role=rules.signing_role(as_person(actor)) or "",
        comment=comment.strip(),
        notes=_notes_on_account(actor, {*rounds.editor_ids, pending.submission.submitted_by_id}),
    )
    save_valid(approval)
    audit.record("map.approved", actor=actor, subject=rounds.table, digest=digest, role=approval.role)


def reject(rounds: Rounds, *, digest: str, reason: str, actor: User) -> None:
    pending = round_to_review(rounds, digest=digest, actor=actor)
    if not reason.strip():
        raise Invalid("Say why you reject the map, so that the analyst knows what to change.")
    end(pending, Ending.Kind.REJECTED, reason=reason, actor=actor)


def end(ended: Round, kind: Ending.Kind, *, reason: str = "", actor: User | None) -> None:
    role = rules.signing_role(as_person(actor)) if actor else None
    save_valid(Ending(submission=ended.submission, kind=kind, reason=reason.strip(), ended_by=actor, role=role or ""))
    audit.record(f"map.{kind}", actor=actor, subject=ended.submission.table, digest=ended.submission.digest)


def _notes_on_account(reviewer: User, author_ids: set[int]) -> list[str]:
    """A second person is worth less if the first one made them, so the attestation says when that is so."""
    authors = {author.username: author for author in User.objects.filter(pk__in=author_ids)}
    notes = []
    for event in Event.objects.filter(subject=reviewer.audit_name, actor__in=authors):
        author = f"{authors[event.actor]}, who edited or submitted this map,"
        if event.action == "person.added":
            notes.append(f"{author} created the account of {reviewer}.")
        elif set(event.details.get("gained", ())) & set(rules.REVIEWER_ROLES):
            notes.append(f"{author} gave {reviewer} a reviewer's role.")
    return list(dict.fromkeys(notes))
