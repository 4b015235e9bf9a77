"""What the pilot's made-up people have filled in."""

from typing import get_args

from seshat_engine.changes.authority import Candidate, NamedPeople, TrialScope
from seshat_engine.changes.classification import AccessRole, Handling
from seshat_engine.changes.contracts import ConsumerContract, ContractTerms, SourceContract, draft_contract
from seshat_engine.changes.cost import Ceiling, PastedQuery
from seshat_engine.changes.facts import TeamDefaults
from seshat_engine.changes.handoff import ChangeRequest, Migration, Rollback
from seshat_engine.changes.lineage import DashboardUse, DeclaredEdge, MetricUse
from seshat_engine.changes.quality import Dimension, Threshold
from seshat_engine.changes.validation import Area, AreaNote
from seshat_engine.maps.document import SourceMap
from seshat_engine.metrics.definitions import MeasureTerm, MetricFormula
from seshat_engine.pilot.data import DEFECTS, Defects
from seshat_engine.profile.model import Profile

NAME = "SYN-DW-013/retail"
ANALYST, STEWARD, OWNER, OPERATOR, APPROVER = (f"{name} (made up)" for name in ("Ana", "Gil", "Omar", "Pia", "Rae"))
_FIXTURE = f"{NAME}, generated orders"
_BY_HAND: tuple[Area, ...] = (
    "replay",
    "partial batches",
    "atomicity",
    "restart",
    "privacy transforms",
    "access policies",
    "logging",
    "performance",
    "concurrency",
)

DEFAULTS = TeamDefaults(
    candidate=Candidate(repository=NAME, environment="staging", engine="PostgreSQL"),
    people=NamedPeople(
        source_owner=OWNER,
        data_steward=STEWARD,
        platform_owner=OPERATOR,
        transformation_owner=ANALYST,
        business_owner=OWNER,
        privacy_reviewer=STEWARD,
        quality_reviewer=STEWARD,
        cost_owner=OPERATOR,
        release_approver=APPROVER,
        incident_commander=OPERATOR,
        rollback_authority=APPROVER,
    ),
    scope=TrialScope(environments=["staging"], fixtures=[_FIXTURE]),
    terms=ContractTerms(
        cadence="Monthly, on the first",
        delivery="whole",
        freshness_days=3,
        late_days=7,
        duplicates="never",
        deletions="until_late",
        replay="The shop sends any delivery again on request.",
        retention="Seven years",
        access="The data team",
        compatibility="with_notice",
        fixture=_FIXTURE,
    ),
    handling=Handling(purpose="Sales reporting", basis="Generated data", residency="Anywhere", retention="Two years"),
    roles=[AccessRole(name="reporting", purpose="Reads gold", evidence="Made-up access review 7")],
    areas=[AreaNote(area=area, state="manual", note="Made-up checklist 13", by=OPERATOR) for area in _BY_HAND],
    thresholds=[Threshold(dimension=name, owner=STEWARD) for name in get_args(Dimension)],
    ceiling=Ceiling(max_cost=50_000, max_rows=1_000_000, owner=OPERATOR),
    migration=Migration(plan="Pause the load, run the silver and gold SQL, reconcile, resume.", operator=OPERATOR),
    rollback=Rollback(
        rpo="One delivery",
        rto="Four hours",
        write_freeze="Pause the monthly load.",
        compatibility="Each revision reads only its own delivery.",
        replay="The SQL rebuilds its tables, so it can run twice.",
        validation="Reconcile each month with the shop's books.",
        operator=OPERATOR,
    ),
)
CANDIDATE = Candidate(commit="1313131", build="syn-dw-rc3")
REQUEST = ChangeRequest(
    reason=f"{NAME} is a pilot on generated data, with made-up people. The shop changed its export."
)
METRICS = [
    MetricUse(
        name="revenue",
        formula=MetricFormula(top=MeasureTerm(aggregation="sum", column="amount"), time_column="order_date"),
    )
]
DASHBOARDS = [DashboardUse(name="sales", metrics=["revenue"])]
FINANCE_EDGE = DeclaredEdge(
    upstream="gold.fct_orders.amount", downstream="mart.finance.net_sales", transform="Summed by month", owner=OWNER
)


def contract_for(profile: Profile, source_map: SourceMap, earlier: SourceContract | None = None) -> SourceContract:
    drafted = draft_contract(profile, source_map, terms=DEFAULTS.terms, earlier=earlier)
    return drafted.model_copy(update={"owner": OWNER, "version": "1.2" if earlier else "1.1"})


def consumers(defects: Defects = DEFECTS) -> list[ConsumerContract]:
    mailing = ["gold.dim_customer.segment"]
    if "restricted_email" in defects:
        mailing.append("gold.dim_customer.customer_email")
    reads = {"finance": [FINANCE_EDGE.downstream], "management": ["dashboard.sales"], "marketing": mailing}
    return [
        ConsumerContract(
            name=name, owner=OWNER, purpose="Monthly reports", reads=fields, watches="The first month's totals"
        )
        for name, fields in reads.items()
    ]


def queries(defects: Defects = DEFECTS) -> list[PastedQuery]:
    join = "JOIN gold.dim_customer c ON c.customer_sk = o.customer_sk"
    if "cross_join" in defects:
        join = "CROSS JOIN gold.fct_orders other CROSS JOIN gold.dim_customer c"
    return [
        PastedQuery(name="Orders by segment", sql=f"SELECT c.segment, o.amount FROM gold.fct_orders o {join} LIMIT 10")
    ]
