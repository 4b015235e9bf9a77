from django import forms

from apps.accounts.models import Role, User
from apps.questions.models import OWNERS

_MAX_LENGTH = 4000


class AnswerForm(forms.Form):
    subject = forms.CharField()
    option = forms.CharField(required=False, empty_value=None, strip=False)  # none confirms what the map says
    note = forms.CharField(required=False, max_length=_MAX_LENGTH)


class CommentForm(forms.Form):
    text = forms.CharField(max_length=_MAX_LENGTH)


class AssignForm(forms.Form):
    person = forms.ModelChoiceField(User.objects.all(), required=False)


class QuestionForm(forms.Form):
    text = forms.CharField(label="Question", max_length=300)
    why = forms.CharField(label="Why it blocks", max_length=_MAX_LENGTH, widget=forms.Textarea({"rows": 2}))
    default = forms.CharField(label="What you would assume", max_length=300, required=False, help_text="Optional.")
    owner = forms.ChoiceField(label="Who should answer", choices=OWNERS, initial=Role.DATA_OWNER)
