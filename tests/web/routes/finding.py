"""Every route that the app has."""

import re
from dataclasses import dataclass

from django.urls import URLResolver, get_resolver, reverse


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
