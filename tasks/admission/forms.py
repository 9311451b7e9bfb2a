from typing import Any

from django import forms

from tasks.admission import qualifications, shared_qualifications
from tasks.db.validation import longest
from tasks.models import Project, Qualification, User


def _names(label: str, help_text: str) -> forms.CharField:
    return forms.CharField(
        label=label, help_text=help_text, required=False, widget=forms.Textarea({"rows": 4})
    )


class AdmissionForm(forms.Form):
    required: forms.Field = forms.ModelMultipleChoiceField(
        None, label="Workers must hold", required=False, widget=forms.CheckboxSelectMultiple
    )
    barring: forms.Field = forms.ModelMultipleChoiceField(
        None, label="Workers must not hold", required=False, widget=forms.CheckboxSelectMultiple
    )
    test_qualification: forms.Field = forms.ModelChoiceField(
        None,
        label="Passing the test grants",
        required=False,
        empty_label="Nothing",
        help_text="Whoever holds it already skips the training and the test.",
    )
    earned_qualification: forms.Field = forms.ModelChoiceField(
        None,
        label="Good work here grants",
        required=False,
        empty_label="Nothing",
        help_text="Either is revoked if the worker is later stopped here.",
    )
    allow_list = _names(
        "Allow list", "One worker's name a line. If it has any, only they may work."
    )
    block_list = _names("Block list", "These may not work here. Both lists ignore case.")

    def __init__(self, project: Project, user: User, data: Any = None) -> None:
        current = qualifications.admission_of(project)
        lists = {name: "\n".join(current[name]) for name in ("allow_list", "block_list")}
        super().__init__(data, initial=current | lists)
        own = shared_qualifications.usable(project, user)
        for name in ("required", "barring", *qualifications.GRANTS):
            self.fields[name].queryset = own  # type: ignore[attr-defined]
            if not own:
                del self.fields[name]

    def clean_allow_list(self) -> list[str]:
        return self.cleaned_data["allow_list"].splitlines()

    def clean_block_list(self) -> list[str]:
        return self.cleaned_data["block_list"].splitlines()


class NameForm(forms.Form):
    name = forms.CharField(label="New qualification", max_length=longest(Qualification, "name"))
