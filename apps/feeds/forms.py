from django import forms

from apps.core.input_limits import FINGERPRINT_LENGTH, MAX_INTEGER
from apps.feeds.models import MAX_GRACE_DAYS, MAX_REASON, Frequency


class AcceptFindingsForm(forms.Form):
    seen = forms.CharField(max_length=FINGERPRINT_LENGTH, widget=forms.HiddenInput)
    reason = forms.CharField(
        label="Why is this data right?",
        max_length=MAX_REASON,
        help_text="It is kept for good under your name, so write no personal data. Later data is judged against this.",
        widget=forms.Textarea({"rows": 2}),
    )


class ExpectationForm(forms.Form):
    frequency = forms.ChoiceField(
        label="Data is expected", required=False, choices=[("", "At no set time"), *Frequency.choices]
    )
    grace_days = forms.IntegerField(label="Days of grace", min_value=0, max_value=MAX_GRACE_DAYS)


class CountedRowsForm(forms.Form):
    """Names one count. With none, it is the rows that came last."""

    finding = forms.IntegerField(required=False, min_value=1, max_value=MAX_INTEGER)
    delivery = forms.IntegerField(required=False, min_value=1, max_value=MAX_INTEGER)
    added = forms.IntegerField(required=False, min_value=1, max_value=MAX_INTEGER)
    month = forms.DateField(required=False)
