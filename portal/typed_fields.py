"""Form fields that do not guess at a number or a date which can be read two ways."""

from datetime import datetime
from typing import Any

from django import forms

from judging.core.formats.moments import parse_moment
from judging.core.formats.numbers import Ambiguous, check_whole_number


class WholeNumber(forms.IntegerField):
    def to_python(self, value: Any) -> int | None:
        try:
            check_whole_number(value)
        except Ambiguous as error:
            raise forms.ValidationError(str(error)) from None
        return super().to_python(value)


class Moment(forms.DateTimeField):
    """Read as in benchmark.yaml. Django would read 05/06/2027 as the 6th of May."""

    def __init__(self, *, closing: bool, **options: Any) -> None:
        super().__init__(**options)
        self.closing = closing

    def to_python(self, value: Any) -> datetime | None:
        if isinstance(value, str) and value.strip():
            try:
                return parse_moment(value, closing=self.closing)
            except ValueError as error:
                raise forms.ValidationError(str(error)) from None
        return super().to_python(value or None)
