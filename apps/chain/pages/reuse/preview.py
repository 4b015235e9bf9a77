"""Shows a proposal, and carries it signed in the page, so that what is applied is exactly what was shown."""

import json
from datetime import timedelta

from django.core import signing
from django.http import HttpResponse
from django.shortcuts import render

from apps.accounts.http import Request
from apps.chain.services.maps import review_warning
from apps.chain.services.reuse import MapProposal
from apps.core.errors import Conflict
from apps.workflow.access import require_lookups_open
from apps.workflow.state import TableState
from apps.workflow.taken_masks import hidden_in
from seshat_engine.maps import chain
from seshat_engine.maps.differences import describe_changes
from seshat_engine.maps.document import SourceMap
from seshat_engine.maps.masking import concealed
from seshat_engine.maps.questions import raise_questions
from seshat_engine.maps.unpivot.checks import checked_source

_PREVIEW_LIFETIME = timedelta(hours=1)


def show(request: Request, state: TableState, proposal: MapProposal, *, title: str, back: str) -> HttpResponse:
    """Renders the preview. Cancel and Apply both lead to `back`."""
    require_lookups_open(request.user, proposal.source_map)
    profile, proposed = state.draft.counts_under(proposal.source_map), proposal.source_map
    masked = hidden_in(state, state.draft.source_map, proposed)
    masked |= {column.source_name for column in proposed.columns if column.is_flagged}
    asked = {key: one.subject_in(state.draft.source_map) for key, one in state.questions.raised.items()}
    raised = raise_questions(profile, proposed, sensitive=state.questions.sensitive)
    can_edit = state.table.can_be_mapped_by(request.user)
    context = {
        "state": state,
        "title": title,
        "back": back,
        "proposal": proposal,
        "changes": describe_changes(*concealed([state.draft.source_map, proposed], masked)),
        "blockers": checked_source(proposed, state.draft.run.counts.by_name, masked=state.masked)[1],
        "new_questions": [
            one for one in raised if one.settled_by is None and asked.get(one.key) != one.subject_in(proposed)
        ],
        "touched_steps": sorted({one.step for one in set(chain.subjects(profile, proposed)) - {*state.draft.subjects}}),
        "review_warning": review_warning(state),
        "signed": _sign(request, proposal, back) if can_edit else "",
    }
    return render(request, "chain/reuse/preview.html", context)


def posted_proposal(request: Request, table_id: str) -> tuple[MapProposal, str]:
    """Verifies the signed proposal that a preview posted. Returns it, and where to go once it is applied."""
    try:
        signed = request.POST.get("proposal", "")
        revision, document, summary, origin, back = signing.loads(
            signed, salt=_salt(request, table_id), max_age=_PREVIEW_LIFETIME
        )
    except signing.BadSignature:
        raise Conflict("This preview has expired, and nothing was changed. Make it again.") from None
    return MapProposal(table_id, revision, SourceMap.model_validate_json(document), summary, origin), back


def _sign(request: Request, proposal: MapProposal, back: str) -> str:
    document = json.dumps(proposal.source_map.to_plain())
    parts = [proposal.seen_revision, document, proposal.summary, proposal.origin, back]
    return signing.dumps(parts, salt=_salt(request, proposal.table_id), compress=True)


def _salt(request: Request, table_id: str) -> str:
    return f"map proposal {table_id} {request.user.pk}"
