import csv
import re

from django import forms

from apps.accounts.models import User
from apps.chain.pages.sources.delivery_forms import TableIdForm
from apps.core.input_limits import MAX_SECRET_LENGTH
from apps.sources.models import Connection, Schedule, Tls
from seshat_engine.maps.limits import MAX_CHARACTERS


class _UrlInput(forms.TextInput):
    def format_value(self, value: object) -> str | None:
        """A refused form comes back with the URL that was typed, but never with a password."""
        typed = str(value or "")
        parts = re.fullmatch(r"([\w:+]+://[^:/@]*)(?::.*)?(@[^@%]*)", typed, re.DOTALL)
        return "".join(parts.groups()) if parts and "password" not in typed.lower() else None


class ConnectionForm(forms.ModelForm[Connection]):
    url = forms.CharField(
        label="URL",
        max_length=MAX_SECRET_LENGTH,
        help_text="Such as postgresql://reader@db.example.com:5432/shop. A role that can only read is safest.",
        widget=_UrlInput({"autocomplete": "off", "spellcheck": "false", "class": "code"}),
    )
    password = forms.CharField(
        required=False,
        strip=False,
        max_length=MAX_SECRET_LENGTH,
        help_text="Unless it is in the URL. It is stored encrypted and never shown again.",
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )
    tls = forms.ChoiceField(label="TLS", required=False, choices=[("", "As the URL says, or if offered"), *Tls.choices])

    class Meta:
        model = Connection
        fields = ["name", "url", "password", "tls", "root_certificate", "max_reads"]
        help_texts = {
            "root_certificate": "To check the certificate: a file's path on the app's servers, or the word system.",
            "max_reads": "How many tables may be read from this warehouse at the same time. Others wait their turn.",
        }

    def adapt_for_editing(self) -> None:
        self.fields["name"].disabled = True  # scripts and the audit log know it by its name
        self.fields["url"].required = False
        self.fields["url"].help_text = "Leave it empty to keep the present one. A new URL needs its password again."
        self.fields["password"].help_text = "Leave it empty to keep the present one."


class PeopleField(forms.ModelMultipleChoiceField):  # type: ignore[type-arg]
    def label_from_instance(self, obj: User) -> str:
        return f"{obj}, {obj.role_names if obj.is_active else 'deactivated'}"


class PeopleForm(forms.Form):
    people = PeopleField(
        User.objects.all(),  # deactivated people too: silently dropping the last name would open it to all
        required=False,
        label="Limit it to",
        widget=forms.CheckboxSelectMultiple,
        help_text="With nobody ticked it is open to everyone. Include those who will answer questions and review.",
    )


class ScaffoldForm(TableIdForm):
    columns = forms.CharField(
        label="Column names",
        max_length=MAX_CHARACTERS,
        help_text="One on each line, or a header row pasted whole. Spell them as the source will.",
        widget=forms.Textarea({"rows": 10, "class": "code", "spellcheck": "false"}),
    )

    def clean_columns(self) -> list[str]:
        names = self.cleaned_data["columns"].splitlines()
        if len(names) == 1 and len(names[0]) <= csv.field_size_limit():
            separator = next((one for one in "\t;|" if one in names[0]), ",")
            names = next(csv.reader(names, delimiter=separator, skipinitialspace=True))
        return [name.strip() for name in names if name.strip()]


class ScheduleForm(forms.Form):
    schedule = forms.TypedChoiceField(
        required=False,
        choices=[("", "Only by hand"), *Schedule.choices],
        coerce=lambda hours: Schedule(int(hours)),
        empty_value=None,
    )
