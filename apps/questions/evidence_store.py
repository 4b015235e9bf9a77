"""Stores each question's evidence. Its key covers the masked columns, so flagging one hides what was stored."""

from collections.abc import Iterable

from apps.core import vault
from apps.questions.models import Question, Trial
from apps.sources.models import Snapshot
from seshat_engine.dryrun.option_effects import QuestionEvidence


def store(
    question: Question, snapshot: Snapshot, looked_up: Iterable[Snapshot], key: str, evidence: QuestionEvidence
) -> None:
    sealed = vault.seal(evidence.model_dump_json().encode(), snapshot.key_with(looked_up))
    Trial.objects.update_or_create(question=question, defaults={"snapshot": snapshot, "key": key, "sealed": sealed})


def stored(snapshot: Snapshot, looked_up: Iterable[Snapshot], key: str) -> dict[int, QuestionEvidence]:
    """The evidence stored under `key`, by the question's primary key."""
    secret = snapshot.key_with(looked_up)
    return {
        trial.question_id: QuestionEvidence.model_validate_json(vault.unseal(bytes(trial.sealed), secret))
        for trial in Trial.objects.filter(snapshot=snapshot, key=key)
    }
