from django import forms


class _SecretText(forms.Textarea):
    def format_value(self, value: object) -> None:
        """Like a password, it is never sent back."""


class RepositoryForm(forms.Form):
    url = forms.CharField(
        label="Address",
        max_length=500,
        help_text="/srv/maps.git, https://git.example/team/maps.git or git@git.example:team/maps.git",
    )
    branch = forms.CharField(max_length=200, initial="main")
    branch_per_export = forms.BooleanField(
        label="Make a new branch for each export, to merge by pull request", required=False
    )
    token = forms.CharField(
        label="Token, for HTTPS",
        required=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text="It needs the right to push.",
    )
    ssh_key = forms.CharField(
        label="Private key, for SSH",
        required=False,
        widget=_SecretText({"rows": 3, "autocomplete": "off", "spellcheck": "false"}),
        help_text="A deploy key with the right to push, and no passphrase.",
    )
    known_host = forms.CharField(
        label="The SSH server's key",
        required=False,
        widget=forms.Textarea({"rows": 2, "spellcheck": "false"}),
        help_text="A known_hosts line. Left empty, the key that the server shows at the next export is kept.",
    )

    def clean_ssh_key(self) -> str:
        return str(self.cleaned_data["ssh_key"]).replace("\r\n", "\n")

    def clean_known_host(self) -> str:
        return str(self.cleaned_data["known_host"]).replace("\r\n", "\n")


class NewRepositoryForm(RepositoryForm):
    name = forms.CharField(max_length=60)

    field_order = ["name"]
