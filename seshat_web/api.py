"""The JSON API's root: who is calling, and how a refusal reads."""

from django.http import HttpRequest, HttpResponse
from ninja import NinjaAPI
from ninja.errors import HttpError
from ninja.security import HttpBearer, SessionAuth

from apps.accounts.models import User
from apps.accounts.tokens import holder_of
from apps.core.errors import Invalid, Refused
from apps.engine.errors import InputError
from apps.workbench.api import builds, gate, metrics, sources, tables


class _Token(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        if holder := holder_of(token):
            request.user = holder
        return holder


class _Cookie(SessionAuth):
    def __call__(self, request: HttpRequest) -> object:
        # With a bad token or no cookie the caller is unknown (401); the CSRF check would answer 403 first.
        if "Authorization" in request.headers or not request.user.is_authenticated:
            return None
        return super().__call__(request)


api = NinjaAPI(title="Seshat Web", version="1", urls_namespace="api", auth=[_Token(), _Cookie()], docs_url=None)
api.add_router("", sources.router)
api.add_router("", metrics.router)
api.add_router("/tables", tables.router)
api.add_router("/tables", gate.router)
api.add_router("/tables", builds.router)


def _refusal(request: HttpRequest, error: Exception | type[Exception]) -> HttpResponse:
    return api.create_response(request, {"detail": str(error)}, status=getattr(error, "status", Invalid.status))


api.add_exception_handler(Refused, _refusal)
api.add_exception_handler(InputError, _refusal)


@api.exception_handler(HttpError)
def _http_error(request: HttpRequest, error: HttpError) -> HttpResponse:
    status = Invalid.status if error.status_code == 400 else error.status_code  # a body that is not JSON
    return api.create_response(request, {"detail": str(error)}, status=status)
