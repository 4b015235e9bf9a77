from django import forms
from django.db.models import Q, QuerySet

from apps.accounts.models import User
from apps.audit.models import Event
from apps.chain.pages.home.events import matching
from apps.core.errors import Invalid
from apps.core.input_limits import MAX_SEARCH_LENGTH
from apps.workflow.models import Stage, TableStatusQuerySet

_ARCHIVED = "archived"


def _search_field(placeholder: str) -> forms.CharField:
    widget = forms.SearchInput({"placeholder": placeholder})
    return forms.CharField(required=False, max_length=MAX_SEARCH_LENGTH, widget=widget)


def _search_in(form: forms.Form) -> str:
    """Other invalid filters are ignored, but a search that was ignored would seem to match everything."""
    if form.has_error("search"):
        raise Invalid(f"A search has at most {MAX_SEARCH_LENGTH} characters. Shorten it.")
    return str(form.cleaned_data["search"])


class TableFilter(forms.Form):
    search = _search_field("Search tables")
    stage = forms.ChoiceField(required=False, choices=[("", "Any stage"), *Stage.choices, (_ARCHIVED, "Archived")])
    owner = forms.ModelChoiceField(User.objects.all(), required=False, empty_label="Any owner")

    @property
    def shows_archived(self) -> bool:
        return self.cleaned_data.get("stage") == _ARCHIVED

    def apply(self, statuses: TableStatusQuerySet) -> TableStatusQuerySet:
        if search := _search_in(self):
            statuses = statuses.filter(Q(table__id__icontains=search) | Q(table__relation__icontains=search))
        statuses = statuses.filter(table__archived_at__isnull=not self.shows_archived)
        if (stage := self.cleaned_data.get("stage")) and not self.shows_archived:
            statuses = statuses.at_stage(stage)
        if owner := self.cleaned_data.get("owner"):
            statuses = statuses.filter(table__owner=owner)
        return statuses


class EventFilter(forms.Form):
    search = _search_field("Any words of a line")

    def apply(self, events: QuerySet[Event]) -> QuerySet[Event]:
        return matching(events, _search_in(self))
