"""A browser tab that sends forms with the CSRF token of the page it shows."""

import re
from copy import deepcopy
from html import unescape

from django.conf import settings
from django.test import Client

from tests.apps.factories import PASSWORD


class Tab:
    def __init__(self, address, person=None, beside=None):
        self.client = beside.client if beside else Client(enforce_csrf_checks=True)
        if person:
            self.client.force_login(person)
        self.open(address)

    def open(self, address):
        return self._show(self.client.get(address, follow=True))

    def send(self, fields=(), to=None, **options):
        """Sends a form and stays on the page, as a browser does until the reply arrives."""
        headers = {"Referer": f"http://testserver{self.address}"} | options.pop("headers", {})
        fields = {"csrfmiddlewaretoken": self.token, **dict(fields)}
        return self.client.post(to or self.address, fields, headers=headers, **options)

    def press(self, fields=(), to=None):
        return self._show(self.send(fields, to, follow=True))

    def double_click(self, fields=(), to=None):
        """The browser drops the first reply, and its cookies with it."""
        cookies = deepcopy(self.client.cookies)
        self.send(fields, to)
        self.client.cookies = cookies
        return self.press(fields, to)

    def let_sign_in_end(self):
        del self.client.cookies[settings.SESSION_COOKIE_NAME]

    def sign_in(self, person):
        return self.press({"username": person.username, "password": PASSWORD})

    def send_it_again(self):
        address, inside = re.search(
            r'<form class="notice[^>]+action="([^"]+)">(.*?)</form>', self.text, re.DOTALL
        ).groups()
        return self.press(re.findall(r'name="(\w+)" value="([^"]+)', inside), to=unescape(address))

    def _show(self, page):
        self.address, self.text = page.wsgi_request.get_full_path(), page.text
        self.token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)', page.text)[1]
        return page
