"""Reads a page's forms as a browser would send them."""

from html.parser import HTMLParser

from django.http import QueryDict


class _FormReader(HTMLParser):
    def __init__(self):
        super().__init__()
        self.forms, self.form, self.field, self.options = [], None, None, []

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        if tag == "form":
            self.form = QueryDict(mutable=True)
            self.forms.append(self.form)
        elif self.form is None or "form" in given:
            return
        elif tag in ("select", "textarea"):
            self.field, self.options = given["name"], []
        elif tag == "option":
            self.options.insert(0 if "selected" in given else len(self.options), given["value"])
        elif tag == "input" and "name" in given and given.get("type") != "file":
            is_tick = given.get("type") in ("radio", "checkbox")
            if not is_tick or "checked" in given:
                self.form.appendlist(given["name"], given.get("value", "on" if is_tick else ""))

    def handle_data(self, text):
        if self.field and self.lasttag == "textarea":
            self.options.append(text.removeprefix("\n").replace("\n", "\r\n"))

    def handle_endtag(self, tag):
        if tag == "form":
            self.form = None
        elif tag in ("select", "textarea") and self.field:
            self.form.appendlist(self.field, next(iter(self.options), ""))
            self.field = None


def forms_on(response):
    """What each form would send if nobody touched it, less the button that sends it."""
    reader = _FormReader()
    reader.feed(response.text)
    return [dict(form.lists()) for form in reader.forms]


def form_on(response, action):
    return next(form for form in forms_on(response) if form.get("do") == [action])
