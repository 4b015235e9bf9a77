from django import forms
from django.db.models import Q, QuerySet

from apps.accounts.models import User
from apps.audit.models import Event
from apps.chain.pages.home.events import matching
from apps.workflow.models import Stage, TableStatus


class TableFilter(forms.Form):
    search = forms.CharField(required=False, widget=forms.SearchInput({"placeholder": "Search tables"}))
    stage = forms.ChoiceField(required=False, choices=[("", "Any stage"), *Stage.choices])
    owner = forms.ModelChoiceField(User.objects.all(), required=False, empty_label="Any owner")

    def apply(self, statuses: QuerySet[TableStatus]) -> QuerySet[TableStatus]:
        self.is_valid()  # fills `cleaned_data`; invalid filters are ignored
        if search := self.cleaned_data.get("search"):
            statuses = statuses.filter(Q(table__id__icontains=search) | Q(table__relation__icontains=search))
        if stage := self.cleaned_data.get("stage"):
            statuses = statuses.filter(stage=stage)
        if owner := self.cleaned_data.get("owner"):
            statuses = statuses.filter(table__owner=owner)
        return statuses


class EventFilter(forms.Form):
    search = forms.CharField(required=False, widget=forms.SearchInput({"placeholder": "Any words of a line"}))

    def apply(self, events: QuerySet[Event]) -> QuerySet[Event]:
        self.is_valid()
        return matching(events, self.cleaned_data.get("search", ""))
