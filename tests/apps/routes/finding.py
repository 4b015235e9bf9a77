"""Every route that the app has."""

import re
from dataclasses import dataclass
from unittest import mock

from django.urls import URLResolver, get_resolver, reverse

from seshat_engine.maps.chain import STEPS
from tests.apps.routes.access import API, PAGES


@dataclass(frozen=True)
class Route:
    name: str
    path: str
    parameters: tuple

    @property
    def is_api(self):
        return self.name.startswith("api:")

    @property
    def key(self):
        return re.sub(r"<\w+:", "<", self.path.removeprefix("api/v1/")) if self.is_api else self.name

    def url(self, arguments):
        given = {name: arguments.get(f"{self.name}/{name}", arguments[name]) for name in self.parameters}
        return reverse(self.name, kwargs=given)


def routes(resolver=None, namespace="", path="", parameters=()):
    for entry in (resolver or get_resolver()).url_patterns:
        here = path + str(entry.pattern), (*parameters, *entry.pattern.regex.groupindex)
        if isinstance(entry, URLResolver):
            yield from routes(entry, f"{namespace}{entry.namespace}:" if entry.namespace else namespace, *here)
        else:
            yield Route(f"{namespace}{entry.name}", *here)


def pages(arguments):
    """The address of all that can be read, with each step."""
    readable = [route for route in routes() if (API if route.is_api else PAGES)[route.key].get]
    steps = [reverse("steps:step", args=[arguments["table_id"], step.slug]) for step in STEPS]
    return list(dict.fromkeys([*(route.url(arguments) for route in readable), *steps]))


def read(client, url, query=None):
    """Without the test client's copy of every template's context, which takes longer than the page."""
    with mock.patch("django.test.signals.template_rendered.send"):
        return client.get(url, query)
