from apps.sets.services.relationships import relationships_of
from tests.apps.sets.shop import RELATIONSHIPS
from tests.apps.team import client_of


def test_a_set_of_profiled_tables_gets_its_relationships(team, shop_set):
    assert [one.label for one in relationships_of(shop_set)] == RELATIONSHIPS
    assert client_of(team.dee).get(shop_set.get_absolute_url()).status_code == 200
