"""Helpers for the forms on all pages."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from django.forms import BaseForm
from django.forms.renderers import TemplatesSetting
from django.http import HttpRequest

from judging.core.errors import Conflict, InputError

Form = TypeVar("Form", bound=BaseForm)


class FormRenderer(TemplatesSetting):
    form_template_name = "forms/form.html"
    field_template_name = "forms/field.html"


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
        for problem in error.problems:
            if problem.place in form.fields and not problem.file:
                form.add_error(problem.place, problem.cause)
            else:
                form.add_error(None, str(problem))
    except Conflict as error:
        form.add_error(None, str(error))
