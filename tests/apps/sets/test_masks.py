"""A relationship tells nobody what a masked column holds."""

import pytest
from django.urls import reverse

from apps.core.errors import Invalid
from apps.sets.services import searching
from apps.sources.columns import held_reasons
from apps.workflow.state import state_of
from seshat_engine.maps.steps import personal
from tests.apps.sets.shop import RELATIONSHIPS, csv_of, give_new_data, labels, relate, relationship_from
from tests.apps.team import client_of, run_jobs

LETTERS = csv_of("letter,customer", ((f"L{n}", f"made.up{n % 30 + 1}@example.com") for n in range(60)))
BY_EMAIL = "letters.customer > customers.email"


def rows_page(person, one):
    return client_of(person).get(reverse("sets:rows", args=[one.table_set_id, one.pk, "matched"]))


def test_an_id_that_relates_two_tables_is_masked_in_both_and_held_in_neither(team, shop_set):
    for state in map(state_of, ("orders", "customers")):
        assert ("customer_id" in state.masked, held_reasons(state.table)) == (True, {})
    assert rows_page(team.dee, relationship_from(shop_set, "orders.customer_id")).context["rows"]


@pytest.mark.parametrize("guess", ["made.up7@example.com", "nobody@example.com"])
def test_a_guessed_address_gets_the_same_answer_right_or_wrong(team, shop_set, guess):
    give_new_data(shop_set, team.max, guesses=csv_of("email", [[guess]]))
    assert [str(one) for one in shop_set.relationships.all()] == RELATIONSHIPS
    for ends in [("guesses.email", "customers.email"), ("customers.email", "guesses.email")]:
        with pytest.raises(Invalid, match=r"not compared, because .* masked values of .*customers\.email"):
            relate(shop_set, *ends, team.max)


@pytest.mark.parametrize("guess", ["C007", "C777"])
def test_a_guessed_id_gets_no_count_right_or_wrong(team, shop_set, guess):
    give_new_data(shop_set, team.max, guesses=csv_of("customer_id", [[guess]] * 9))
    assert labels(shop_set) == RELATIONSHIPS
    for ends in [("guesses", "customers"), ("orders", "guesses"), ("guesses", "orders")]:
        one = relate(shop_set, *(f"{table}.customer_id" for table in ends), team.max)
        assert (one.measured, "5 or more ids" in one.problem) == (None, True)
        assert "rows" not in rows_page(team.max, one).context


def test_ids_from_another_hand_are_counted_but_their_rows_are_not_shown(team, shop_set):
    give_new_data(
        shop_set, team.max, visits=csv_of("visit,customer_id", ((f"V{n}", f"C{n % 9 + 1:03}") for n in range(40)))
    )
    one = relationship_from(shop_set, "visits.customer_id")
    assert one.measured.matched == 40
    assert "The rows are not shown" in rows_page(team.max, one).text


def test_a_masked_column_is_not_compared_with_one_that_can_be_read(team, shop_set):
    with pytest.raises(Invalid, match="not compared"):
        relate(shop_set, "products.category", "customers.email", team.ana)


def test_addresses_relate_if_one_person_uploaded_both(team, shop_set):
    give_new_data(shop_set, team.ana, letters=LETTERS)
    assert BY_EMAIL in labels(shop_set)


def test_addresses_from_two_hands_relate_once_governance_has_ruled_on_both(team, shop_set):
    give_new_data(shop_set, team.max, letters=LETTERS)
    for table_id, column in (("letters", "customer"), ("customers", "email")):
        assert BY_EMAIL not in labels(shop_set)
        draft = state_of(table_id).draft
        hashed = personal.handle(draft.counts, draft.source_map, names=[column], handling="hash")
        team.edit(table_id, lambda source_map, hashed=hashed: setattr(source_map, "columns", hashed.columns))
        team.answer_all(table_id)
        searching.search_again(shop_set.pk, actor=team.ana)
        run_jobs()
    assert "email" in state_of("customers").masked
    assert BY_EMAIL in labels(shop_set)
