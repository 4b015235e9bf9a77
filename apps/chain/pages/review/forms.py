from django import forms


class PolicyForm(forms.Form):
    number = forms.IntegerField(
        label="Reviewers for each map",
        min_value=1,
        max_value=5,
        help_text="Every reviewer who is named must approve. One rejection ends the round.",
    )
