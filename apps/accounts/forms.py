from typing import Any

from django import forms
from django.contrib.auth.forms import AuthenticationForm
from django.http import QueryDict

from apps.accounts import throttle
from apps.accounts.models import Role, User
from apps.accounts.tokens import DEFAULT_DAYS
from apps.core.errors import Conflict
from apps.core.input_limits import MAX_SECRET_LENGTH

_WHY_AN_ADDRESS = "For notices that a question or a review waits, and for a link if the password is forgotten."


class SignInForm(AuthenticationForm):
    error_messages = AuthenticationForm.error_messages | {
        "invalid_login": "That user name and password do not match an active account. Check both and try again. "
        "If your account was ever deactivated, its password ended then: choose “Forgot your password?”."
    }

    def clean(self) -> dict[str, Any]:
        username = self.cleaned_data.get("username", "")
        try:
            throttle.count_attempt(username)
        except Conflict as refusal:
            raise forms.ValidationError(str(refusal)) from None
        cleaned = super().clean()
        if self.get_user():
            throttle.forget_attempts(username)
        return cleaned


class ForgottenPasswordForm(forms.Form):
    email = forms.EmailField(label="E-mail")


class AccessForm(forms.Form):
    roles = forms.MultipleChoiceField(choices=Role.choices, widget=forms.CheckboxSelectMultiple)
    is_active = forms.BooleanField(
        label="May sign in",
        required=False,
        help_text="Switching this off ends their password, cookies and tokens for good. "
        "If you switch it on again, they get a link to choose a new password, or use single sign-on as before.",
    )


class InviteForm(forms.Form):
    full_name = forms.CharField(max_length=120, help_text="As it will stand on their signatures.")
    email = forms.EmailField(label="E-mail", required=False, help_text="Optional. For notices that something waits.")
    roles = forms.MultipleChoiceField(
        choices=Role.choices,
        widget=forms.CheckboxSelectMultiple,
        help_text="Analysts map tables. Governance rules on personal data. Governance and data owners review.",
    )


class JoinForm(forms.Form):
    full_name = forms.CharField(max_length=120, help_text="As it will stand on your signatures.")
    email = forms.EmailField(
        label="E-mail",
        required=False,
        widget=forms.EmailInput({"autocomplete": "email"}),
        help_text=f"{_WHY_AN_ADDRESS} Without one you get neither.",
    )
    username = forms.CharField(label="User name", max_length=60, widget=forms.TextInput({"autocomplete": "username"}))
    password = forms.CharField(
        strip=False,
        max_length=MAX_SECRET_LENGTH,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text="At least 10 characters.",
    )


class DetailsForm(forms.Form):
    """An address can set a new password, so changing one takes more than a browser that was left signed in."""

    full_name = forms.CharField(max_length=120, help_text="For signatures from now on. Past ones stay as they are.")
    email = forms.EmailField(label="E-mail", required=False, help_text=_WHY_AN_ADDRESS)
    password = forms.CharField(
        label="Your password",
        required=False,
        strip=False,
        max_length=MAX_SECRET_LENGTH,
        widget=forms.PasswordInput({"autocomplete": "current-password"}),
        help_text="Needed only to change the address.",
    )

    def __init__(self, data: QueryDict | None, *, person: User, actor: User) -> None:
        super().__init__(data, initial={"full_name": person.full_name, "email": person.email})
        self._actor = actor
        if person.sso_subject:
            self.fields["email"].help_text = "For notices that a question or a review waits."
        if not actor.has_usable_password():
            del self.fields["password"]

    def clean_password(self) -> None:
        if "email" not in self.changed_data:
            return
        if not (password := self.cleaned_data["password"]):
            raise forms.ValidationError("Type your password to change the address.")
        try:
            throttle.count_attempt(self._actor.username)
        except Conflict as refusal:
            raise forms.ValidationError(str(refusal)) from None
        if not self._actor.check_password(password):
            raise forms.ValidationError("That is not your password. Type it again.")
        throttle.forget_attempts(self._actor.username)


class TokenForm(forms.Form):
    name = forms.CharField(label="What is it for?", max_length=80)
    days = forms.IntegerField(label="Days until it expires", min_value=1, max_value=366, initial=DEFAULT_DAYS)
