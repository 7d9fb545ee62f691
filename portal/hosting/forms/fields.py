"""Form fields for text of several lines, and for several files."""

from typing import Any

from django import forms


def one_line(text: str) -> str:
    return " ".join(text.split())


class Text(forms.CharField):
    """Turns the CRLF that browsers send into plain newlines, so unedited text stays the same."""

    def __init__(self, *, rows: int = 3, max_length: int = 100_000, **options: Any) -> None:
        super().__init__(widget=forms.Textarea({"rows": rows}), max_length=max_length, **options)

    def to_python(self, value: Any) -> Any:
        return str(super().to_python(value)).replace("\r\n", "\n")


class Lines(Text):
    """A list, shown and typed one item per line."""

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(map(one_line, value)) if isinstance(value, list | tuple) else value

    def has_changed(self, initial: Any, data: Any) -> bool:
        return super().has_changed(self.prepare_value(initial), data)

    def clean(self, value: Any) -> list[str]:
        return [one_line(line) for line in super().clean(value).split("\n") if line.strip()]


class Names(forms.MultipleChoiceField):
    """Ticked boxes whose values are checked elsewhere."""

    def valid_value(self, value: str) -> bool:
        return True


class _FilesInput(forms.FileInput):
    allow_multiple_selected = True


class Files(forms.FileField):
    widget = _FilesInput

    def clean(self, data: Any, initial: Any = None) -> list[Any]:
        clean_one = super().clean
        return [clean_one(file, initial) for file in data or [None]]
