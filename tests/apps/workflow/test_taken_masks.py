from apps.workflow.taken_masks import personal_taken
from tests.seshat_engine.dryrun.maps import keep
from tests.seshat_engine.dryrun.test_lookups import items_map, sales_map, take


def test_a_taken_column_is_personal_by_its_own_values_and_not_by_what_it_was_found_through():
    source_map = sales_map(derived=[take("label"), take("id") | {"name": "their_id"}])
    assert personal_taken(source_map, {"items": items_map(key=keep("id", pii=True))}) == {"their_id"}
    assert personal_taken(source_map, {"items": items_map(label=keep("label", pii=True))}) == {"label"}
