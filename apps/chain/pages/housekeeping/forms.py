from django import forms

from apps.accounts.models import User
from apps.chain.pages.sources.forms import PeopleField
from apps.chain.services.removal import MAX_REASON_LENGTH
from apps.core.errors import Invalid


class RemovalForm(forms.Form):
    reason = forms.CharField(
        label="Why", required=False, max_length=MAX_REASON_LENGTH, help_text="It goes in the audit log, so name nobody."
    )
    added_at = forms.DateTimeField(widget=forms.HiddenInput)


class NewTablePeopleForm(forms.Form):
    """Goes with the confirmation of a new table's files. `chain/housekeeping/_limit.html` shows it."""

    people = PeopleField(
        User.objects.filter(is_active=True),
        required=False,
        label="Open only to you and",
        widget=forms.CheckboxSelectMultiple,
        help_text="With nobody ticked it is open to everyone. Include those who will answer questions and review.",
    )

    def chosen(self) -> list[User]:
        """Refuses what it cannot read, since leaving a name out could open the table to all."""
        if not self.is_valid():
            raise Invalid("One of the people that you ticked has left. Choose them again.")
        return list(self.cleaned_data["people"])
