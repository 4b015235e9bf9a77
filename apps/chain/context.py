from django.http import HttpRequest
from django.urls import reverse

from apps.accounts.models import Role, User
from apps.chain.set_members import inbox_of
from apps.workflow.links import Link


def header(request: HttpRequest) -> dict[str, object]:
    def sections() -> list[Link]:  # a function, so that fragments do not pay for it
        person = request.user
        assert isinstance(person, User), "the header's links are drawn only after sign-in"
        pages = {"Tables": "home", "Inbox": "home:inbox", "Sources": "sources:list", "Repositories": "exports:list"}
        pages["Audit log"] = "home:audit"
        if person.holds(Role.ADMIN):
            pages["People"] = "accounts:people"
        urls = {title: reverse(name) for title, name in pages.items()}
        current = max((url for url in urls.values() if request.path.startswith(url)), key=len, default=None)
        counts = {"Inbox": inbox_of(person).count()}
        return [Link(title, url, url == current, counts.get(title, 0)) for title, url in urls.items()]

    return {"sections": sections}
