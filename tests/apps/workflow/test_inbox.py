from pytest_django.asserts import assertContains

from apps.accounts.models import User
from apps.chain.services import review
from apps.exports.services import exporting
from apps.exports.services.repositories import repository_named
from apps.metrics.services import editing
from apps.metrics.services.definitions import DefinitionDetails, define_metric, propose, turn_down
from apps.workflow.models import InboxItem, TableStatus
from apps.workflow.tasks import announce
from seshat_engine.metrics.definitions import MeasureTerm, MetricFormula
from tests.apps.team import client_of, run_jobs

TINY = b"id,sold_on,amount\nA,2024-01-01,1.50\nB,2024-01-02,2.50\n"


def waiting_for(person):
    return sorted(item.kind for item in InboxItem.objects.of(person))


def test_the_stage_and_the_inboxes_follow_the_work(team, sales):
    def now():
        return TableStatus.objects.get().stage, waiting_for(team.ana), waiting_for(team.gil)

    assert now() == ("mapping", ["draft"], [])
    team.edit(sales)
    assert now() == ("questions", [], ["question"])
    team.answer_all(sales)
    assert now() == ("ready", ["draft"], [])
    review.reject(sales, digest=team.submit(sales), reason="Not yet.", actor=team.gil)
    assert now() == ("rejected", ["draft", "news"], [])
    digest = team.submit(sales)
    assert now() == ("review", [], ["review"])
    review.approve(sales, digest=digest, comment="", actor=team.gil)
    assert now() == ("approved", ["draft"], [])
    exporting.request_export(sales, repository_named("local"), actor=team.ana)
    run_jobs()
    assert now() == ("exported", [], [])


def test_a_ruling_is_not_in_the_inbox_of_an_editor(team, sales):
    team.edit(sales, actor=team.max)
    assert (waiting_for(team.oli), waiting_for(team.max)) == (["question"], [])


def test_each_wanted_answer_is_mailed_once_and_only_if_mail_is_set_up(team, sales, settings, mailoutbox):
    User.objects.filter(username__in=["gil", "dee"]).update(email="made-up@example.com")
    team.edit(sales)
    announce()
    assert not mailoutbox
    settings.EMAIL_HOST = "mail.example.com"
    announce()
    announce()
    [message] = mailoutbox
    assert f"/tables/{sales}/questions/#Q" in message.body


def test_a_change_to_a_metric_waits_in_its_owners_inbox_until_it_is_settled(team):
    team.approve(team.upload(TINY))
    formula = MetricFormula(top=MeasureTerm(aggregation="sum", column="amount"))
    metric = define_metric("sales", formula, DefinitionDetails("Revenue", team.dee), actor=team.ana)
    with editing.edit_metrics("sales") as table_metrics:
        propose(
            table_metrics,
            metric.key,
            metric.body,
            DefinitionDetails("Takings", team.dee),
            seen=1,
            reason="",
            actor=team.ana,
        )
    assertContains(client_of(team.dee).get("/inbox/"), "proposes a change to the metric Revenue")
    with editing.edit_metrics("sales") as table_metrics:
        turn_down(table_metrics, metric.key, number=2, actor=team.dee)
    assert waiting_for(team.dee) == []
