"""What a packet says of a table that has an incremental build, and of one that cannot have one."""

from dataclasses import replace

import pytest

from seshat_engine.changes.authority import Release
from seshat_engine.changes.facts import Answers, ChangeFacts, StoredEvidence, TeamDefaults
from seshat_engine.changes.packet import build_packet, stale_reasons
from seshat_engine.changes.render import as_markdown
from seshat_engine.changes.validation import REHEARSAL, ApprovedTest, AreaNote, ListedTest, needing_notes
from seshat_engine.sql.blueprint import BuildOptions
from seshat_engine.sql.rehearsal.run import rehearse
from tests.seshat_engine.changes.desk import NOW, TODAY, changed, saying, showing
from tests.seshat_engine.dryrun.maps import keep, plain_map
from tests.seshat_engine.exports.parts import CLEARANCE
from tests.seshat_engine.sql.building import approved
from tests.seshat_engine.sql.rehearsal.test_scenarios import loaded

AREAS = ["late and out-of-order data", "replay", "tombstones", "slowly changing and incremental loads"]
NOTES = [AreaNote(area=area, state="manual", note="The SQL rebuilds its tables.") for area in AREAS]


@pytest.fixture(scope="module")
def proved(warehouse, tmp_path_factory):
    """The team's notes on the four areas were written for full builds."""
    case = loaded(tmp_path_factory.mktemp("proved"))
    release = Release(case.sealed, CLEARANCE, BuildOptions(incremental_by="Load ID"))
    run, named = rehearse(warehouse.owner, release.drafts, case.snapshot), {"name": REHEARSAL}
    named["fingerprint"] = case.snapshot.fingerprint
    return ChangeFacts(
        release,
        evidence=StoredEvidence(tests=[ListedTest(**named, receipt=run.receipt, scenarios=run.scenarios)]),
        answers=Answers(approved_tests=[ApprovedTest(**named, by="Oli", on=TODAY)]),
        defaults=TeamDefaults(areas=NOTES),
    )


def states(facts):
    return [one.state for one in facts.coverage if one.area in AREAS]


def test_the_scenarios_cover_their_areas_and_the_packet_cites_each_receipt(proved):
    text = as_markdown(build_packet(proved, NOW))
    assert states(proved) == ["covered"] * 4
    assert all(one.receipt.evidence_hash in text for one in proved.scenarios)
    assert "Rows held back, then landed: 7. 81 rows of 4 tables compared." in text
    assert ("which goes by Load ID" in text, "Stop its schedule" in text) == (True, True)
    assert "rebuilds its tables" not in text


def test_no_note_stands_in_for_a_rehearsal_that_is_unapproved_missing_or_stale(proved):
    stale = replace(proved, release=replace(proved.release, options=changed(proved.release.options, calendar="today")))
    for facts in saying(proved, approved_tests=[], areas=NOTES), showing(proved, tests=[]), stale:
        assert states(facts) == ["missing"] * 4
        assert not set(AREAS) & set(needing_notes(facts.coverage))
    assert stale.scenarios == []
    assert stale_reasons(build_packet(proved, NOW), stale, NOW)


def test_a_scenario_that_was_not_shown_is_a_gap_until_this_table_has_a_note(proved):
    [test] = proved.evidence.tests
    *others, delete = test.scenarios
    facts = showing(proved, tests=[changed(test, scenarios=[*others, changed(delete, state="not_shown", note="Why.")])])
    assert states(facts) == ["covered", "covered", "missing", "missing"]
    assert set(AREAS[2:]) <= set(needing_notes(facts.coverage))
    assert "A delete: not shown. Why." in as_markdown(build_packet(facts, NOW))
    assert states(saying(facts, areas=NOTES)) == ["covered", "covered", "manual", "manual"]


def test_builds_that_agree_on_counting_a_replay_twice_do_not_cover_replay(proved):
    [test] = proved.evidence.tests
    late, replay, *others = test.scenarios
    doubled = changed(replay, tables=[changed(replay.tables[0], came=7)])
    facts = showing(proved, tests=[changed(test, scenarios=[late, doubled, *others])])
    assert states(facts) == ["covered", "missing", "covered", "covered"]


def test_a_table_with_only_a_full_build_says_whether_it_could_have_another(proved, tmp_path):
    def said(sealed):
        return next(one for one in ChangeFacts(Release(sealed, CLEARANCE)).coverage if one.area == AREAS[3])

    assert said(proved.release.sealed).note == "The SQL rebuilds its tables whole."
    undated = said(approved(tmp_path, plain_map([keep("id")]), ["id"], [("a",)]).sealed)
    assert undated.state == "not_applicable"
    assert "An incremental build cannot be drafted. No column holds a load time" in undated.note
