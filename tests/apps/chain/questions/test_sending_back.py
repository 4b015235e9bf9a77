import pytest
from pytest_django.asserts import assertContains, assertNotContains

from apps.audit.models import Event
from apps.chain.services import answers
from apps.core.errors import Conflict
from apps.questions.models import Answer
from apps.workflow.models import InboxItem, TableStatus
from apps.workflow.state import state_of
from seshat_engine.maps.document import TableLookup
from tests.apps.chain.questions.asking import COUPON, MEMO, RULING, act, answer, edit, item_of, owner_of
from tests.apps.team import client_of
from tests.seshat_engine.maps.bearing_edits import EDITS
from tests.seshat_engine.maps.every_question import kind_of, kinds_in_the_code

REASON = "No: these are <b>real</b> sales."


def send_back(person, key, note=REASON):
    return answer(person, key, option="send-back", note=note)


def waiting_for(person, key):
    return [one.text for one in InboxItem.objects.of(person) if one.url.endswith(f"#{item_of(key).id}")]


def test_every_kind_can_be_sent_back_and_then_holds_the_gate(team, everything):
    team.approve(team.upload(b"code\nP0\nP1\n", "listed"))
    lookup = TableLookup(id="listed", table="listed", match={"Product ID": "code"}, unmatched="keep")
    team.edit(everything, lambda source_map: source_map.lookups.append(lookup))
    team.answer_all(everything)
    assert not state_of(everything).blockers
    items = list(
        {kind_of(item.question.key): item for item in state_of(everything).questions.items if item.raised}.values()
    )
    assert {kind_of(item.question.key) for item in items} == kinds_in_the_code()
    assert client_of(team.max).get(MEMO).content.count(b'value="send-back"') >= len(items)
    for item in items:
        answers.send_back(everything, item.id, reason=REASON, subject=item.subject, actor=team.max)

    state, sent = state_of(everything), sorted(item.id for item in items)
    assert sorted(item.id for item in state.questions.open_items) == sent
    assert sorted(one.url.split("#")[1] for one in InboxItem.objects.of(team.ana) if "sent back" in one.text) == sent
    assert Event.objects.filter(action="question.sent_back", details__reason=REASON).count() == len(sent)
    assert "Customer Ref" in state.masked
    with pytest.raises(Conflict, match="is open"):
        team.submit(everything)
    exported = state.bundle.open().files["unresolved-questions.md"]
    assert exported.count("| open | Sent back to the analyst: No: these are") == len(sent)


def test_a_note_without_a_choice_is_not_agreement(team, everything):
    page = act(team.dee, "repeats", "answer", subject=item_of("repeats").subject, note="No")
    assertContains(page, "Choose a reading, or send the question back.")
    assertContains(send_back(team.dee, "repeats", note=" "), "Say why you are sending")
    assert not Answer.objects.exists()


def test_it_waits_for_the_analyst_until_its_rules_change(team, everything):
    page = send_back(team.dee, "repeats")
    assertContains(page, "these are &lt;b&gt;real&lt;/b&gt; sales")
    assertContains(page, "Sent back by")
    assertNotContains(page, "Confirmed by")
    assert waiting_for(team.ana, "repeats")
    assert not waiting_for(team.dee, "repeats")
    assert f"{item_of('repeats').id} (Analyst)".lower() in TableStatus.objects.get().blocker.lower()
    assertContains(client_of(team.ana).get(f"{MEMO}?show=yours"), f"Ask {item_of('repeats').id} again")

    edit(team, EDITS["add another filter"].apply)
    assert item_of("repeats").sent_back
    edit(team, EDITS["drop only some copies"].apply)
    assert (item_of("repeats").status, item_of("repeats").sent_back) == ("open", None)
    assert waiting_for(team.dee, "repeats")
    assert not waiting_for(team.ana, "repeats")


def test_the_analyst_can_reply_but_not_settle_it(team, everything):
    assert act(team.ana, "repeats", "ask-again", reply="Too early.").status_code == 200
    assert not Answer.objects.exists()
    send_back(team.dee, "repeats")
    assert act(team.dee, "repeats", "ask-again", reply="Mine.").status_code == 403
    assertContains(act(team.ana, "repeats", "ask-again", reply="The export ran twice."), "Asked again by")
    assert (item_of("repeats").status, item_of("repeats").record().resolution) == (
        "open",
        "Asked again: The export ran twice.",
    )
    assert waiting_for(team.dee, "repeats")
    assertContains(answer(team.dee, "repeats"), "these are &lt;b&gt;real")
    assert item_of("repeats").status == "answered"


def test_deciding_the_step_again_does_not_answer_what_was_sent_back(team, sales):
    team.edit(sales)
    send_back(team.max, COUPON)
    team.edit(sales)
    assert item_of(COUPON).status == "open"


def test_it_withdraws_a_submission_once_and_only_its_owner_may(team, sales):
    team.prepare(sales)
    team.submit(sales)
    assert send_back(team.dee, RULING).status_code == 403
    assert state_of(sales).rounds.pending
    send_back(team.oli, RULING)
    send_back(team.oli, RULING)
    assert (state_of(sales).rounds.pending, Answer.objects.filter(kind="sent_back").count()) == (None, 1)


def test_the_reason_stays_on_record_when_the_subject_is_removed(team, everything):
    send_back(team.dee, "fill:Tip")
    team.edit(everything, lambda source_map: setattr(source_map.column("Tip"), "missing_policy", "null"))
    record = item_of("fill:Tip").record()
    assert (record.status, record.resolution) == ("closed", f"Sent back to the analyst: {REASON}")
    assert not waiting_for(team.ana, "fill:Tip")


def test_a_question_raised_by_hand_can_be_sent_back(team, sales):
    asked = str(answers.raise_by_hand(sales, text="Net of tax?", why="Totals.", owner="data_owner", actor=team.ana))
    send_back(team.dee, asked, note="Which tax?")
    assert waiting_for(team.ana, asked)
    act(team.ana, asked, "ask-again", reply="VAT.")
    assertContains(act(team.dee, asked, "answer", subject=item_of(asked).subject, note="No."), "Answered by")


def test_through_the_api_it_still_reads_open(team, everything):
    client, url = client_of(owner_of(team, "repeats")), f"/api/v1/tables/{everything}/questions"

    def post(what, **body):
        return client.post(f"{url}/{item_of('repeats').id}/{what}", body, content_type="application/json").status_code

    def listed():
        [one] = [one for one in client.get(url).json() if one["id"] == item_of("repeats").id]
        return one["status"], one["sent_back"]

    assert post("answer", confirm=False, note="No") == post("send-back", reason="") == 422
    assert post("send-back", reason="No", subject="stale") == 409
    assert listed() == ("open", None)
    assert (post("send-back", reason="No"), listed()) == (200, ("open", "No"))
    assert (post("answer", confirm=True), listed()) == (200, ("answered", None))
