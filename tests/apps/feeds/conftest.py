import pytest

from seshat_engine.maps.document import DerivedColumn
from tests.apps.feeds.months import months
from tests.apps.saved_steps import once


def group_payments(*more_cards):
    def change(source_map):
        lines = [
            {"from": "Cash", "to": "Cash"},
            *({"from": one, "to": "Card"} for one in ("Visa", "Amex", *more_cards)),
        ]
        tender = {"name": "tender", "type": "text", "derived_from": "Paid By", "value_map": lines}
        tender |= {"unmapped_default": "UNMAPPED", "mapping_source": "The till's manual"}
        source_map.derived_columns = [DerivedColumn.model_validate(tender)]

    return change


def approved_till(team):
    team.edit(team.upload(months(1, 2).encode(), "till"), group_payments())
    team.approve("till")
    return "till"


@pytest.fixture
def till(team):
    """January and February in one delivery, with an approved map."""
    return once(approved_till, team)
