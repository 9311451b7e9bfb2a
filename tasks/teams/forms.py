from django import forms

from tasks.db.validation import longest
from tasks.models import Member, User


def _username(label: str, help_text: str) -> forms.CharField:
    typed_as_it_is = {"autocomplete": "off", "autocapitalize": "none", "spellcheck": "false"}
    return forms.CharField(
        label=label,
        help_text=help_text,
        max_length=longest(User, "username"),
        widget=forms.TextInput(typed_as_it_is),
    )


class RoleForm(forms.Form):
    role = forms.ChoiceField(choices=Member.Role.choices, initial=Member.Role.ADJUDICATOR)


class MemberForm(RoleForm):
    username = _username("Sign-in name", "They need an account here, which an admin can make.")
    field_order = ["username", "role"]


class OwnerForm(forms.Form):
    username = _username("The new owner's sign-in name", "They need a requester's account.")
    stay = forms.BooleanField(
        label="Keep the present owner as a manager", required=False, initial=True
    )

    def __init__(self, data: object = None) -> None:
        super().__init__(data, auto_id="owner_%s")  # type: ignore[arg-type]
