import pytest

from apps.engine.metrics.definitions import Formula, Term
from apps.metrics.definitions import Wording
from apps.workbench.actions.metrics import define_metric


@pytest.fixture
def approved(team, sales):
    team.approve(sales)
    return sales


@pytest.fixture
def revenue(team, approved):
    """A metric that dee owns."""
    formula = Formula(top=Term(aggregation="sum", column="total"), time_column="sale_date")
    return define_metric(approved, formula, Wording("Revenue", team.dee), actor=team.ana)
