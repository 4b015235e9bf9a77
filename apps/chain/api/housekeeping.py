from ninja import Field, Router, Schema

from apps.accounts.http import Request
from apps.chain.services import housekeeping, named_people, removal
from apps.workflow.api import UserNames
from apps.workflow.state import table_or_404

router = Router()


class TableRemoval(Schema):
    reason: str = Field("", max_length=removal.MAX_REASON_LENGTH)


class TablePeople(Schema):
    people: UserNames = Field(description="User names. With none, the table has no limit of its own.")


@router.post("/{slug:table_id}/archive")
def archive_table(request: Request, table_id: str) -> dict[str, str]:
    housekeeping.archive(table_or_404(table_id).pk, actor=request.user)
    return {}


@router.post("/{slug:table_id}/bring-back")
def bring_table_back(request: Request, table_id: str) -> dict[str, str]:
    housekeeping.bring_back(table_or_404(table_id).pk, actor=request.user)
    return {}


@router.post("/{slug:table_id}/remove")
def remove_table(request: Request, table_id: str, body: TableRemoval) -> dict[str, str]:
    """For good, and only if it was never signed."""
    removal.remove(table_or_404(table_id).pk, reason=body.reason, actor=request.user)
    return {}


@router.get("/{slug:table_id}/people", response=TablePeople)
def read_people(request: Request, table_id: str) -> TablePeople:
    return TablePeople(people=sorted(person.username for person in table_or_404(table_id).people.all()))


@router.put("/{slug:table_id}/people")
def replace_people(request: Request, table_id: str, body: TablePeople) -> dict[str, str]:
    table = table_or_404(table_id)
    named_people.check_may_limit(table, request.user)
    named_people.limit_table(table.pk, named_people.people_called(body.people), actor=request.user)
    return {}
