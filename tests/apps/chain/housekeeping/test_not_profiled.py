import pytest
from django.urls import reverse

from apps.jobs import endings
from apps.jobs.models import Job
from apps.sets.services import members
from tests.apps.calling import caller
from tests.apps.team import client_of, run_jobs

STOPS = {
    "The first profile failed.": lambda: endings.fail(Job.objects.filter(kind="profile"), "The disk is full."),
    "The first profile was cancelled.": lambda: endings.cancel(Job.objects.filter(kind="profile"), actor=None),
}


@pytest.mark.parametrize("why", STOPS)
def test_a_first_profile_that_stopped_reads_profiling_nowhere(team, first_profile, why):
    ana, api = client_of(team.ana), caller(team.ana)

    def stages_that_list_it():
        stages = ("profiling", "unprofiled", "mapping")
        return [one for one in stages if ana.get("/", {"stage": one, "search": "fresh"}).context["page"]]

    assert stages_that_list_it() == ["profiling"]
    STOPS[why]()
    assert stages_that_list_it() == ["unprofiled"]
    [row] = api.get("/api/v1/tables").json()["items"]
    assert (row["stage"], row["blocker"]) == ("unprofiled", why)
    assert [one["message"] for one in api.get("/api/v1/tables/fresh/gate").json()["blockers"]] == [why]
    assert why in ana.get("/").text
    table_set = members.make_set("Shop", ["fresh"], actor=team.ana)
    for url in "/", "/?search=fresh", "/tables/fresh/", table_set.get_absolute_url():
        text = ana.get(url).text.replace(">Profiling</option>", "")
        assert (">Not profiled</span>" in text, "Profiling" in text) == (True, False), url
    assert reverse("housekeeping:remove", args=["fresh"]) in ana.get("/tables/fresh/").text
    ana.post(reverse("sources:profile_again", args=["fresh"]))
    assert stages_that_list_it() == ["profiling"]
    run_jobs()
    assert stages_that_list_it() == ["mapping"]
