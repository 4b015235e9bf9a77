from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from apps.accounts.http import Request
from apps.accounts.models import Role
from apps.core.errors import Conflict, Invalid
from apps.core.forms import refusals_on
from apps.metrics.addresses import grid_address
from apps.metrics.services.definitions import get_or_define_sum
from apps.questions.links import question_url
from apps.sets.models import TableSet
from apps.sets.question import services
from apps.sets.question.forms import AmountForm, BreakdownsForm, GatheredAnswerForm
from apps.sets.question.models import SetQuestion
from apps.sets.question.one_page import OnePage
from apps.sets.question.progress import SetProgress, TableProgress
from apps.sets.question.proposal import QuestionProposal, SetTables
from apps.workflow.state import state_of
from seshat_engine.errors import InputError
from seshat_engine.maps.sets.question import AskedQuestion
from seshat_engine.plurals import join_names

_PAGE_METHODS = ["GET", "HEAD", "POST"]


@require_http_methods(_PAGE_METHODS)
def ask(request: Request, set_id: int) -> HttpResponse:
    """The amount, then its date and breakdowns, then the tables proposed. The address holds the choices so far."""
    request.user.require(Role.ANALYST, to="ask a set a question")
    tables, given = _tables_of(set_id), request.GET
    earlier = _question_or_404(set_id, given["question"]) if "question" in given else None
    amount_form = AmountForm(tables, given if "formula" in given else None)
    context = {"table_set": tables.table_set, "tables": tables, "earlier": earlier}
    if "another" in given or (amount := amount_form.amount()) is None:
        return render(request, "sets/question/amount.html", context | {"form": amount_form})

    form = BreakdownsForm(
        amount_form.reach,
        given if "date" in given else None,
        name=given.get("name", ""),
        earlier=earlier.asked if earlier else None,
    )
    if (asked := form.question(amount)) and "change" not in given:
        proposal = QuestionProposal(tables, asked, earlier or _asked_before(tables, asked))
        with refusals_on(form):
            return _propose(request, proposal)
    context |= {"form": form, "amount": amount, "total": tables.raw_total(amount)}
    return render(
        request, "sets/question/breakdowns.html", context | {"rows": tables.with_rows[amount.table].profile.row_count}
    )


def _asked_before(tables: SetTables, asked: AskedQuestion) -> SetQuestion | None:
    return next((one for one in tables.table_set.questions.all() if one.asked.choices == asked.choices), None)


def _propose(request: Request, proposal: QuestionProposal) -> HttpResponse:
    table_set, replacing = proposal.tables.table_set, proposal.replacing.pk if proposal.replacing else None
    context = {"table_set": table_set, "proposal": proposal, "asked": proposal.asked, "written": proposal.written}
    if request.method == "POST":
        seen = request.POST.get("seen", "")
        try:
            services.ask(table_set.pk, proposal.asked, seen=seen, replacing=replacing, actor=request.user)
        except Conflict as refusal:
            messages.error(request, str(refusal))
            return redirect(request.get_full_path())
        return _onward(table_set.pk)
    return render(request, "sets/question/proposal.html", context)


@require_POST
def remove(request: Request, set_id: int, set_question_id: int) -> HttpResponse:
    table_set = get_object_or_404(TableSet, pk=set_id)
    services.remove(set_id, set_question_id, actor=request.user)
    messages.success(request, "The question is removed. Its maps stay as they are.")
    return redirect(table_set)


@require_POST
def grid(request: Request, set_id: int, set_question_id: int) -> HttpResponse:
    question = _question_or_404(set_id, str(set_question_id))
    asked, columns = question.asked, question.columns
    try:
        metric = get_or_define_sum(asked.fact, columns.amount, columns.date, name=asked.name, actor=request.user)
    except (Conflict, Invalid, InputError) as refusal:
        messages.error(request, str(refusal))
        return redirect(question.table_set)
    return redirect(grid_address(metric, period="month" if columns.date else None, by=columns.breakdowns))


@require_http_methods(_PAGE_METHODS)
def table(request: Request, set_id: int, table_id: str) -> HttpResponse:
    table_set, state = get_object_or_404(TableSet, pk=set_id), state_of(table_id)
    if not state.is_profiled:
        return redirect(state.table)
    if request.method == "POST":
        try:
            ticked, seen = request.POST.getlist("agreed"), request.POST.get("seen", "")
            services.accept_page(table_id, ticked=ticked, seen=seen, actor=request.user)
        except Conflict as refusal:
            messages.error(request, str(refusal))
            return redirect(request.path)
        return _onward(set_id)
    context = {
        "table_set": table_set,
        "state": state,
        "one_page": OnePage(state),
        "needed": TableProgress(state, set_id),
        "progress": SetProgress(SetTables(table_set)),
        "can_edit": request.user.holds(Role.ANALYST),
    }
    return render(request, "sets/question/table.html", context)


@require_http_methods(_PAGE_METHODS)
def open_questions(request: Request, set_id: int) -> HttpResponse:
    progress = SetProgress(_tables_of(set_id))
    form = GatheredAnswerForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        with refusals_on(form):
            return _answer(request, progress, form)
    by_owner: dict[Role, list[object]] = {}
    for one in progress.open_questions:
        by_owner.setdefault(one.first.item.awaited_role, []).append((one, one.why_cannot_answer(request.user)))
    owners = sorted(by_owner, key=lambda role: (role != request.GET.get("owner"), not request.user.holds(role)))
    context = {
        "table_set": progress.tables.table_set,
        "by_owner": by_owner,
        "owner": next(iter(owners), None),
        "shown": by_owner[owners[0]] if owners else [],
        "refused": form,
    }
    return render(request, "sets/question/open_questions.html", context)


def _answer(request: Request, progress: SetProgress, form: GatheredAnswerForm) -> HttpResponse:
    given, table_set = form.cleaned_data, progress.tables.table_set
    tables = sorted({table_id for table_id, _ in given["asked"]})
    if not progress.states.keys() >= set(tables):
        raise Conflict("No question of this set needs that table any more. Reload the page.")
    services.answer_together(
        given["asked"],
        option=given["option"] or None,
        is_sent_back=form.is_sent_back,
        note=given["note"],
        actor=request.user,
    )
    messages.success(request, f"Your answer is recorded on {join_names(tables)}.")
    return redirect(request.get_full_path() if SetProgress(_tables_of(table_set.pk)).open_questions else table_set)


@require_safe
def ruling(request: Request, table_id: str, question_id: str) -> HttpResponse:
    """Where an inbox leads: to the set's page of questions, unless another of its tables is closed to this person."""
    sets = TableSet.objects.open_to(request.user).filter(questions__table_ids__contains=[table_id])
    if table_set := sets.first():
        return redirect(f"{reverse('sets:open_questions', args=[table_set.pk])}?owner={Role.GOVERNANCE}")
    return redirect(question_url(table_id, question_id))


def _onward(set_id: int) -> HttpResponse:
    """To the next table's one page if that is what comes next, or else to the set's page."""
    progress = SetProgress(_tables_of(set_id))
    action = progress.next_action
    if action and action.url in [one.page_url for one in progress.needed]:
        return redirect(action.url)
    return redirect(progress.tables.table_set)


def _tables_of(set_id: int) -> SetTables:
    return SetTables(get_object_or_404(TableSet, pk=set_id))


def _question_or_404(set_id: int, number: str) -> SetQuestion:
    if not (number.isascii() and number.isdecimal()):
        raise Http404
    return get_object_or_404(SetQuestion, table_set=set_id, pk=number[:18])
