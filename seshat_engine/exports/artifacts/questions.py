"""`unresolved-questions.md`."""

import re
from collections.abc import Sequence

from seshat_engine.bundle import QuestionRecord
from seshat_engine.markup import markdown as md
from seshat_engine.plurals import counted

_GATE = "\n- **Gate status:** {}\n"
_HEADER = ("ID", "Question", "Why it blocks", "Who must answer", "Proposed default", "Status", "Resolution")
# As lenient as the kit's own pattern, so that we notice every spelling that the kit takes for CLEARED.
_READS_CLEARED = re.compile(r"^[-*>#\s]*Gate status:[*`\s]*CLEARED", re.IGNORECASE | re.MULTILINE)


def render(table_id: str, questions: Sequence[QuestionRecord]) -> str:
    # The kit counts every row that is not `answered` as open, so questions that lapsed stay out of the table.
    asked = [question for question in questions if question.status in ("open", "answered")]
    lapsed = [question for question in questions if question.status not in ("open", "answered")]
    still_open = sum(question.status == "open" for question in asked)
    return md.page(
        "Unresolved questions",
        table_id,
        _GATE.format("OPEN").strip(),
        "An open question holds the gate. Answering them all is not approval: a second person signs the map.",
        f"{counted(len(asked), 'question')}, {still_open} open." if asked else "No question is open or answered.",
        md.table(_HEADER, map(_row, asked)),
        md.section("No longer asked", md.bullets(map(_lapsed, lapsed))),
    )


def with_gate_cleared(frozen: str) -> str:
    return frozen.replace(_GATE.format("OPEN"), _GATE.format("CLEARED"), 1)


def reads_cleared(text: str) -> bool:
    return bool(_READS_CLEARED.search(text))


def _row(question: QuestionRecord) -> list[str]:
    cells = question.id, question.text, question.why, question.owner.replace("_", "-"), question.default
    return [*map(md.text, cells), question.status, _resolution(question)]


def _lapsed(question: QuestionRecord) -> str:
    return f"{md.text(question.id)} ({question.status}): {md.text(question.text)} {_resolution(question)}".rstrip()


def _resolution(question: QuestionRecord) -> str:
    signed = ", ".join(str(part) for part in (md.text(question.answered_by), question.answered_on) if part)
    return f"{md.text(question.resolution)} {f'({signed})' if signed else ''}".strip()
