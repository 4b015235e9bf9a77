"""The JSON API's root: authentication, routers and error responses."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.utils.datastructures import MultiValueDict
from ninja import NinjaAPI
from ninja.errors import HttpError
from ninja.operation import Operation
from ninja.parser import Parser
from ninja.security import HttpBearer, SessionAuth

from apps.accounts.models import User
from apps.accounts.tokens import user_for_token
from apps.builds import api as builds
from apps.chain.api import gate, housekeeping, renames, sources, tables
from apps.core.errors import Invalid, Refused
from apps.core.validation import require_text
from apps.exports import api as exports
from apps.feeds import api as feeds
from apps.metrics import api as metrics
from apps.workflow.access import require_table_access
from seshat_engine.errors import InputError

_RELEASED_GROUPS = {"list_repositories": "sources", "create_repository": "sources", "export": "gate"}


# The OpenAPI document names its security schemes after these two classes.
class _Token(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        holder = user_for_token(token)
        return _authorize(request, holder) if holder else None


class _Cookie(SessionAuth):
    def __call__(self, request: HttpRequest) -> object:
        # With a bad token or no cookie the caller is unknown (401); the CSRF check would answer 403 first.
        if "Authorization" in request.headers or not request.user.is_authenticated:
            return None
        super().__call__(request)  # the CSRF check
        return _authorize(request, request.user)


def _authorize(request: HttpRequest, person: User) -> User:
    assert request.resolver_match
    require_table_access(person, **request.resolver_match.kwargs)
    request.user = person
    return person


class _TextParser(Parser):
    def parse_body(self, request: HttpRequest) -> dict[str, Any]:
        require_text(body := super().parse_body(request))
        return body

    def parse_querydict(
        self, data: MultiValueDict[str, Any], list_fields: list[str], request: HttpRequest
    ) -> dict[str, Any]:
        require_text(data)
        return super().parse_querydict(data, list_fields, request)


class _API(NinjaAPI):
    def get_openapi_operation_id(self, operation: Operation) -> str:
        """Generated clients call a route by this id, so it keeps its released form wherever the code moves."""
        name, module = operation.view_func.__name__, operation.view_func.__module__
        group = _RELEASED_GROUPS.get(name) or module.removesuffix(".api").rpartition(".")[2]
        return f"apps_workbench_api_{group}_{name}"


_AUTH = [_Token(), _Cookie()]
api = _API(title="Seshat Web", version="1", urls_namespace="api", auth=_AUTH, parser=_TextParser(), docs_url=None)
api.add_router("", sources.router)
api.add_router("", metrics.router)
api.add_router("", exports.router)
api.add_router("/tables", tables.router)
api.add_router("/tables", gate.router)
api.add_router("/tables", renames.router)
api.add_router("/tables", housekeeping.router)
api.add_router("/tables", builds.router)
api.add_router("/tables", feeds.router)


def _error_response(request: HttpRequest, error: Exception | type[Exception]) -> HttpResponse:
    return api.create_response(request, {"detail": str(error)}, status=getattr(error, "status", Invalid.status))


api.add_exception_handler(Refused, _error_response)
api.add_exception_handler(InputError, _error_response)


@api.exception_handler(HttpError)
def _http_error(request: HttpRequest, error: HttpError) -> HttpResponse:
    if isinstance(error.__cause__, Refused):  # raised by the parser
        return _error_response(request, error.__cause__)
    status = Invalid.status if error.status_code == 400 else error.status_code  # a body that is not JSON
    return api.create_response(request, {"detail": str(error)}, status=status)
