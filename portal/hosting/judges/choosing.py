"""Form fields for choosing judges. They warn about a judge whose trial failed."""

from django import forms

from judging.models import Judge


class JudgeChoice(forms.ModelChoiceField):  # type: ignore[type-arg]
    def label_from_instance(self, judge: Judge) -> str:
        return judge.label


class JudgeChoices(forms.ModelMultipleChoiceField):  # type: ignore[type-arg]
    def label_from_instance(self, judge: Judge) -> str:
        return judge.label
