import pytest

from apps.metrics.services.definitions import Wording, define_metric
from seshat_engine.metrics.definitions import MeasureTerm, MetricFormula


@pytest.fixture
def approved(team, sales):
    team.approve(sales)
    return sales


@pytest.fixture
def revenue(team, approved):
    """A metric that dee owns."""
    formula = MetricFormula(top=MeasureTerm(aggregation="sum", column="total"), time_column="sale_date")
    return define_metric(approved, formula, Wording("Revenue", team.dee), actor=team.ana)
