"""Helpers for the forms on all pages."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from django import forms
from django.db.models import QuerySet
from django.forms import BaseForm
from django.forms.renderers import TemplatesSetting
from django.http import HttpRequest
from django.utils.datastructures import MultiValueDict
from django.utils.text import Truncator

from judging.core.digests import digest_json
from judging.core.errors import Conflict, InputError, summarised

Form = TypeVar("Form", bound=BaseForm)


class FormRenderer(TemplatesSetting):
    form_template_name = "forms/form.html"
    field_template_name = "forms/field.html"


class EditForm(forms.Form):
    """Saves only what the person changed, even if the page is old.

    Give it the current values as `initial`, and render its hidden field. A field that the person
    left alone takes its current value. One that somebody else changed too gets an error that shows
    their value, and saving again replaces it. Save only `edited`.
    """

    # A short digest of each field as the page first showed it. Scripts may leave it out.
    shown = forms.JSONField(widget=forms.HiddenInput, required=False)

    @property
    def edited(self) -> dict[str, Any]:
        """The cleaned values that differ from the current ones."""
        changed = set(self.changed_data) - {"shown"}
        return {name: value for name, value in self.cleaned_data.items() if name in changed}

    def get_initial_for_field(self, field: forms.Field, field_name: str) -> Any:
        if field_name != "shown":
            return super().get_initial_for_field(field, field_name)
        return {each.name: _digest(each, each.initial) for each in self if each.name != "shown"}

    def full_clean(self) -> None:
        conflicts = self._merge() if self.is_bound else []
        super().full_clean()
        for field in conflicts:
            self.add_error(
                field.name,
                f"Someone changed this to “{_in_words(field)}” after you opened the page. "
                "To replace that with your value, save again.",
            )
        if self.is_bound:
            self.cleaned_data.pop("shown", None)

    def _merge(self) -> list[forms.BoundField]:
        """Put current values in the fields that were left alone. Return those in conflict."""
        try:
            shown = self.fields["shown"].to_python(self["shown"].data)
        except forms.ValidationError:
            return []  # cleaning reports it
        if not isinstance(shown, dict):
            return []
        current, conflicts = self["shown"].initial, []
        data: MultiValueDict[str, Any] = MultiValueDict()
        data.update(self.data)
        for name, now in current.items():
            field = self[name]
            typed = _digest(field, field.data)
            if field.field.disabled or shown.get(name, typed) == typed:
                value = field.field.prepare_value(field.initial)
                data.setlist(field.html_name, list(value) if isinstance(value, list) else [value])
            elif now not in (shown[name], typed):
                conflicts.append(field)
        data[self["shown"].html_name] = json.dumps(current)
        self.data = data
        return conflicts


def _digest(field: forms.BoundField, value: Any) -> str:
    """The same for a stored value as for that value when a browser sends it back."""
    with suppress(forms.ValidationError):
        value = field.field.to_python(field.field.prepare_value(value))
    text = sorted(map(str, value)) if isinstance(value, list) else str(value).replace("\r\n", "\n")
    return digest_json(text)[:12]


def _in_words(field: forms.BoundField) -> str:
    value = field.initial
    if isinstance(value, bool):
        return "ticked" if value else "not ticked"
    many = isinstance(value, list | tuple | QuerySet)
    text = ", ".join(map(str, value)) if many else "" if value is None else str(value)
    return Truncator(text).chars(1000)


def bind(form_class: type[Form], request: HttpRequest, **options: Any) -> Form:
    """The form with what was posted, or blank on any other request."""
    if request.method == "POST":
        return form_class(request.POST, request.FILES, **options)
    return form_class(**options)


@contextmanager
def showing_refusals(form: BaseForm) -> Iterator[None]:
    """Show a refusal on the form, beside its field where it names one, and keep what was typed."""
    try:
        yield
    except InputError as error:
        for problem in summarised(error.problems):
            if problem.place in form.fields and not problem.file:
                form.add_error(problem.place, problem.cause)
            else:
                form.add_error(None, str(problem))
    except Conflict as error:
        form.add_error(None, str(error))
