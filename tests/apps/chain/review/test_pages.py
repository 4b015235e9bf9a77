import re

from django.db import connection
from django.test.utils import CaptureQueriesContext
from pytest_django.asserts import assertContains, assertNotContains

from apps.accounts.models import User
from apps.accounts.services import change_access
from apps.chain.services import maps, review
from apps.reviews.models import Policy, Remark
from apps.workflow.state import state_of
from tests import samples
from tests.apps.chain.review.moves import deliver_again, drop_blank_items, press, revoke, see, widen
from tests.apps.team import client_of, run_jobs


def test_an_unfinished_map_links_to_what_blocks_it_and_offers_no_signature(team, sales):
    page = see(team.ana, "review:page", sales)
    assertNotContains(page, "Sign and submit")
    links = page.context["blocker_links"]
    assert sum("/steps/" in link.url for link in links) == 6
    assert (links[1].title, links[1].note) == ("Step 2, Grain and key: undecided", "Deciding answers 1 question")
    for_others = [item.id for item in state_of(sales).questions.open_items if item.owner != "analyst"]
    assert [link.url.partition("#")[2] for link in links[6:]] == for_others != []


def test_the_analyst_is_told_who_cannot_review_and_what_to_do_when_nobody_can(team, ready):
    team.edit(ready, widen(15), actor=team.max)
    page = see(team.ana, "review:page", ready)
    assert page.context["candidates"].eligible == [team.dee, team.gil, team.oli]
    assertContains(page, "Max Example has edited this map")
    assertNotContains(see(team.gil, "review:page", ready), "Sign and submit")
    User.objects.filter(username__in=["dee", "gil", "oli"]).update(is_active=False)
    page = see(team.ana, "review:page", ready)
    assertContains(page, "Ask an admin to invite")
    assertNotContains(page, "Sign and submit")


def test_a_map_is_submitted_handed_over_withdrawn_approved_and_revoked_by_the_buttons(team, ready):
    digest = state_of(ready).digest
    assertContains(press(team.ana, "review:submit", ready, digest=digest, reviewer="oli"), "sent to Oli Example")
    assertNotContains(see(team.ana, "review:page", ready), 'value="approve"')
    User.objects.filter(username="oli").update(is_active=False)
    press(team.ana, "review:hand_over", ready, digest=digest, leaving="oli", taking="dee")
    assert state_of(ready).rounds.pending.awaited == [team.dee]
    assertContains(press(team.ana, "review:withdraw", ready, digest=digest), "Sign and submit")
    press(team.ana, "review:submit", ready, digest=digest, reviewer="gil")
    assertContains(press(team.gil, "review:verdict", ready, digest=digest), "Choose Approve", status_code=422)
    page = press(team.gil, "review:verdict", ready, digest=digest, verdict="approve")
    assert "CLEARED" in page.context["files"]["unresolved-questions.md"]
    page = press(team.dee, "review:revoke", ready, digest=digest, reason="The source was wrong.")
    assertContains(page, "The source was wrong.")
    assert not state_of(ready).is_cleared


def test_the_reviewer_reads_the_frozen_bundle_with_the_reasons_to_refuse_first(team, ready):
    team.edit(ready, drop_blank_items)
    team.answer_all(ready)
    team.submit(ready)
    signed = state_of(ready).outcome
    deliver_again(team, ready, b"".join(samples.shop_sales(300).csv_bytes().splitlines(keepends=True)[:-7]))
    text = see(team.gil, "review:page", ready).text
    assert "profiled again after this was submitted" in text
    assert f"{signed.dropped_rows} of 300 rows" in text
    assert f"{signed.sums_dropped['total']:,}" in text
    parts = "personal", "deviations", "dropped", "answers", "map", "star", "artifacts"
    positions = [text.index(f'id="{part}"') for part in parts]
    assert positions == sorted(positions)
    assert "@example." not in text


def test_personal_data_is_shown_as_kept_even_if_the_map_unmarks_it(team, sales):
    def unmark(source_map):
        column = source_map.column("Customer Email")
        column.decision, column.rename_to, column.silver_type = "keep", "contact", "text"
        column.pii, column.pii_class, column.silver_only = False, None, True

    team.edit(sales, unmark)
    team.answer_all(sales)
    team.submit(sales)
    bundle_view = see(team.gil, "review:page", sales).context["bundle_view"]
    assert "Customer Email" in [line.column.source_name for line in bundle_view.personal_kept]
    assert any("Customer Email" in ruling.text for ruling in bundle_view.rulings)


def test_a_rejection_stays_in_view_and_hides_no_change_since_the_approval(team, ready):
    team.approve(ready)
    team.edit(ready, drop_blank_items)
    team.answer_all(ready)
    digest = team.submit(ready)
    rejected = state_of(ready).rounds.pending.submission
    press(team.gil, "review:remark", ready, rejected.pk, about="column-8", text="<b>Why</b> so narrow?")
    assertContains(press(team.gil, "review:remark", ready, rejected.pk, text=" "), "Write your", status_code=422)
    assert press(team.ada, "review:remark", ready, rejected.pk, text="Hello").status_code == 403
    assert [remark.column for remark in Remark.objects.all()] == ["Total"]
    page = press(team.gil, "review:verdict", ready, digest=digest, verdict="reject")
    assertContains(page, "Say why", status_code=422)
    press(team.gil, "review:verdict", ready, digest=digest, verdict="reject", comment="Total will overflow.")

    def wider(_profile, source_map):
        widen(17)(changed := source_map.model_copy(deep=True))
        return changed

    words = {"summary": "Widened Total.", "reason": "Room for a decade of growth."}
    maps.edit_map(ready, wider, seen_revision=rejected.revision.number, decides=bool, actor=team.ana, **words)
    run_jobs()
    team.submit(ready)
    page = see(team.gil, "review:page", ready)
    for expected in "Total will overflow.", "&lt;b&gt;Why&lt;/b&gt; so narrow?", *words.values():
        assertContains(page, expected)
    since_approval, since_rejection = page.context["comparisons"]
    assert any("Filter F1 is added" in change.sentence for change in since_approval.changes)
    assert ("Till tests, not sales.", "F1") in since_approval.reasons
    assert "Till tests, not sales." not in dict(since_rejection.reasons)
    lost = state_of(ready).outcome.dropped_rows
    assert {shift.name: shift.difference for shift in since_approval.count_changes}["Silver rows"] == f"-{lost}"
    assert ["numeric(17,2)" in change.sentence for change in since_rejection.changes] == [True]
    assertNotContains(see(team.gil, "review:round", ready, rejected.pk), "numeric(17,2)")


def test_a_past_round_hides_the_values_of_a_column_that_was_flagged_since(team, ready):
    def name_a_value(source_map):
        source_map.column("Paid By").null_tokens = ["Quince Example"]

    def flag(source_map):
        source_map.column("Paid By").null_tokens, source_map.column("Paid By").pii = [], True
        source_map.column("Paid By").deviation_ref, source_map.column("Paid By").transform = "RC4", "hmac_sha256"

    team.edit(ready, name_a_value)
    team.approve(ready)
    past = state_of(ready).rounds.in_force.submission.pk
    assertContains(see(team.gil, "review:round", ready, past), "Quince Example")
    team.edit(ready, flag)
    team.answer_all(ready)
    for page in see(team.gil, "review:round", ready, past), see(team.gil, "review:page", ready):
        assertContains(page, "hidden value 1")
        assertNotContains(page, "Quince Example")


def test_a_stale_press_is_refused_and_keeps_the_comment(team, ready):
    def press_stale(status):
        page = press(team.gil, "review:verdict", ready, digest=stale, verdict="approve", comment="An hour of notes.")
        assertContains(page, "An hour of notes.</textarea>", count=1, status_code=status)
        assertNotContains(page, stale, status_code=status)

    stale = team.submit(ready)
    team.edit(ready, widen(15))
    press_stale(409)
    fresh = team.submit(ready)
    press_stale(409)
    review.hand_over(ready, digest=fresh, leaving=team.gil, taking=team.oli, actor=team.ana)
    press_stale(403)
    assert not state_of(ready).rounds.last_approved


def test_an_admin_sets_how_many_must_approve(team, ready):
    press(team.ada, "review:policy", number=6)
    press(team.ada, "review:policy", number=2)
    assert Policy.current().reviewers_required == 2
    digest = state_of(ready).digest
    page = press(team.ana, "review:submit", ready, digest=digest, reviewer="gil")
    assertContains(page, "at least 2 reviewers", status_code=422)
    assertContains(page, 'value="gil" type="checkbox" checked', status_code=422)


def test_more_rounds_and_comments_take_no_more_queries(team, ready):
    def queries_after_a_round():
        digest = team.submit(ready)
        press(team.gil, "review:remark", ready, state_of(ready).rounds.pending.submission.pk, text="Hm.")
        review.reject(ready, digest=digest, reason="No.", actor=team.gil)
        with CaptureQueriesContext(connection) as queries:
            see(team.ana, "review:page", ready)
        return len(queries)

    assert queries_after_a_round() == queries_after_a_round() == queries_after_a_round()


def test_the_analyst_is_told_when_the_awaited_reviewer_can_no_longer_sign(team, ready):
    team.submit(ready)
    assertNotContains(see(team.ana, "review:page", ready), "Hand the review to someone else.")
    change_access(team.gil.pk, roles=["analyst"], is_active=True, actor=team.ada)
    assertContains(see(team.ana, "review:page", ready), "Gil Example holds neither")


def test_a_rounds_tag_the_sidebar_and_the_api_follow_what_becomes_of_it(team, ready):
    def shown():
        text = see(team.ana, "review:page", ready).text
        tags = re.findall(r'class="tag \w+">(.*?)<', text.partition(">Rounds<")[2])
        note = re.search(r"<span>Review.*?<bdi>(.*?)</bdi>", text)[1]
        return tags[:2], note, client_of(team.ana).get("/api/v1/tables").json()["items"][0]["stage"]

    digest = team.submit(ready)
    assert shown() == (["waiting"], "With Gil Example", "review")
    review.withdraw(ready, digest=digest, actor=team.ana)
    assert shown() == (["withdrawn"], "Ready to submit", "ready")
    review.reject(ready, digest=team.submit(ready), reason="No.", actor=team.gil)
    assert shown() == (["rejected", "withdrawn"], "Rejected", "rejected")
    team.approve(ready)
    assert shown() == (["in force", "rejected"], "Approved", "approved")
    team.edit(ready, widen(15))
    team.approve(ready)
    revoke(team, ready)
    assert shown() == (["revoked", "approved earlier"], "Revoked", "revoked")
    team.submit(ready)
    team.edit(ready, widen(16))
    assert shown() == (["withdrawn by a change", "revoked"], "Ready to submit", "ready")
