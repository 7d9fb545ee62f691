from typing import Any, get_args

from django import forms

from judging import judges
from judging.core.errors import InputError
from judging.llm import protocol_file
from judging.llm.config import (
    DEFAULT_TIMEOUT,
    FLEX_TIMEOUT,
    KEY_VARIABLES,
    ModelConfig,
    Thinking,
    configure,
)
from judging.llm.own_protocol import OwnProtocol
from judging.llm.prompt import DEFAULT_INSTRUCTIONS
from judging.models import Judge
from portal.forms import EditForm
from portal.hosting.forms.fields import Text
from portal.typed_fields import WholeNumber

_PROVIDER_NAMES = {
    "google": "Gemini",
    "vertex": "Gemini on Vertex AI",
    "anthropic": "Anthropic",
    "bedrock": "Amazon Bedrock",
    "openai": "OpenAI",
    "openai-compatible": "OpenAI-compatible: vLLM, Ollama, llama.cpp",
}
# Each provider, and the environment variable for its key.
KEY_SOURCES = [
    (name.partition(":")[0], next(iter(KEY_VARIABLES[provider]), "AWS_ACCESS_KEY_ID"))
    for provider, name in _PROVIDER_NAMES.items()
]


def _price(label: str, help_text: str = "") -> forms.DecimalField:
    return forms.DecimalField(label=label, help_text=help_text, required=False, min_value=0)


class ConcurrencyForm(forms.Form):
    concurrency = WholeNumber(
        label="Requests at once",
        help_text="The total for all workers. This is the only setting that you can change later.",
        initial=judges.DEFAULT_CONCURRENCY,
        min_value=1,
        max_value=judges.MOST_CONCURRENCY,
    )


class EditConcurrencyForm(EditForm, ConcurrencyForm):
    pass


class JudgeForm(ConcurrencyForm):
    name = forms.CharField(help_text="Shown on boards, such as haiku-5.5.")
    provider = forms.ChoiceField(choices=list(_PROVIDER_NAMES.items()))
    model = forms.CharField(help_text="The provider’s model id, with any date or version.")
    base_url = forms.CharField(
        label="Base URL",
        required=False,
        help_text="Only for a compatible server or a proxy, such as http://localhost:8080/v1.",
    )
    passes = WholeNumber(
        label="Votes for each cell",
        initial=judges.DEFAULT_PASSES,
        min_value=1,
        max_value=judges.MOST_PASSES,
    )
    stop_when_decided = forms.BooleanField(
        label="Stop a cell once it is decided",
        required=False,
        help_text="Same verdicts with fewer requests, but fewer votes for measuring judge noise.",
    )
    stop_after_agreeing = WholeNumber(
        label="End a cell when this many first votes agree",
        required=False,
        help_text="2 is recommended. On NovaMart’s recorded votes, it takes 2.12 votes a cell "
        "instead of 5, and changes 5 verdicts in 1,683, three of them in whether they count. It "
        "also hides half of the split cells from review. Leave it blank to turn it off.",
    )
    service_tier = forms.ChoiceField(
        required=False,
        choices=[("", "Standard"), ("flex", "Flex")],
        help_text="Flex is half price, but a reply can take 15 minutes. OpenAI, Gemini, Vertex and "
        "Bedrock offer it for some models.",
    )
    protocol = forms.FileField(
        label="Protocol file",
        required=False,
        help_text="Only if your benchmark has its own judge. This YAML file gives the prompt, the "
        "message and how to read the reply. Nothing is added to what it sends.",
    )
    system_file = forms.FileField(
        label="Its system prompt file",
        required=False,
        help_text="The file that the protocol names in system_file, if it names one.",
    )
    # A browser forgets the chosen files when a form is refused, so their contents come back here.
    protocol_text = Text(
        label="Protocol",
        rows=14,
        max_length=protocol_file.MAX_BYTES,
        required=False,
        help_text="Choosing a protocol file replaces this. Empty it to use the built-in protocol.",
    )
    force = forms.BooleanField(label="Add the judge even if its trial fails", required=False)

    key_variable = forms.CharField(
        required=False, help_text="A variable name ending in _API_KEY. Do not enter the key itself."
    )
    temperature = forms.FloatField(required=False, help_text="Some models ignore it.")
    thinking = forms.ChoiceField(
        required=False, choices=[("", "the model’s default"), *((t, t) for t in get_args(Thinking))]
    )
    max_output_tokens = WholeNumber(
        label="Reply token limit", required=False, help_text="8,192 if blank. Thinking needs more."
    )
    timeout = forms.FloatField(
        label="Time-out",
        required=False,
        help_text=f"{DEFAULT_TIMEOUT} seconds if blank, or {FLEX_TIMEOUT} on the flex tier.",
    )
    reply_format = forms.ChoiceField(
        required=False,
        choices=[
            ("schema", "JSON schema"),
            ("counted", "Schema with the number of points, for small models"),
            ("text", "No schema, for a server that rejects one"),
        ],
    )
    input_price = _price("Input price", "US dollars per million tokens. If blank, the list price.")
    cached_price = _price("Cached input price")
    output_price = _price("Output price")
    instructions = forms.CharField(
        label="Prompt",
        required=False,
        initial=DEFAULT_INSTRUCTIONS,
        widget=forms.Textarea({"rows": 14}),
        help_text="The reply format, the book and the claim are added after the prompt.",
    )

    _MAIN = (
        "name",
        "provider",
        "model",
        "base_url",
        "passes",
        "stop_after_agreeing",
        "stop_when_decided",
        "service_tier",
        "concurrency",
        "protocol",
        "system_file",
        "protocol_text",
    )

    def main_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in self._MAIN if name != "protocol_text" or self[name].value()]

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data
        try:
            found = self._read_protocol()
        except InputError as error:
            self.add_error("protocol", [str(problem) for problem in error.problems])
            return given
        if found:
            system, own = found
            self.data = self.data.copy()  # type: ignore[attr-defined]
            self.data["protocol_text"] = own.as_file(system)  # type: ignore[index]
            if given.get("instructions", "").split() not in ([], DEFAULT_INSTRUCTIONS.split()):
                self.add_error("instructions", "A protocol has its own prompt. Empty this one.")
            given |= {"instructions": system, "own_protocol": own, "reply_format": "text"}
        return given

    def _read_protocol(self) -> tuple[str, OwnProtocol] | None:
        file, system, text = map(
            self.cleaned_data.get, ("protocol", "system_file", "protocol_text")
        )
        others = {system.name: system.read(protocol_file.MAX_BYTES + 1)} if system else {}
        if file:
            return protocol_file.read_uploads(
                file.name, file.read(protocol_file.MAX_BYTES + 1), others
            )
        if text:
            return protocol_file.read_uploads("Protocol", f"{text}\n".encode(), others)
        if system and "protocol" not in self.errors:
            raise InputError(f"Choose the protocol file that names {system.name}.")
        return None

    def other_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.name not in self._MAIN]

    def has_other_errors(self) -> bool:
        return any(name not in self._MAIN for name in self.errors)

    def define(self) -> Judge:
        given = self.cleaned_data
        settings = {name: given[name] for name in ModelConfig.model_fields if name in given}
        provider = settings.pop("provider")
        model = settings.pop("model").removeprefix(f"{provider}:")
        return judges.define_judge(
            given["name"],
            configure(f"{provider}:{model}", **settings),
            passes=given["passes"],
            stop_when_decided=given["stop_when_decided"],
            stop_after_agreeing=given["stop_after_agreeing"] or 0,
            concurrency=given["concurrency"],
        )

    def forget_secrets(self) -> None:
        """A refused form is shown again, but not with a key that was pasted into it."""
        data = self.data.copy()  # type: ignore[attr-defined]
        if not data.get("key_variable", "").strip().endswith("_API_KEY"):
            data["key_variable"] = ""
        if {"@", "?"} & set(data.get("base_url", "")):
            data["base_url"] = ""
        self.data = data


def initial_from(judge: Judge) -> dict[str, Any]:
    config = judges.config_of(judge)
    return config.model_dump() | {
        # Left blank, the usual time-out follows a change of tier.
        "timeout": None if config.timeout in (DEFAULT_TIMEOUT, FLEX_TIMEOUT) else config.timeout,
        "stop_after_agreeing": judge.stop_after_agreeing or None,
        "name": judge.name if judge.kind == Judge.Kind.FAILED else "",
        "instructions": DEFAULT_INSTRUCTIONS if config.own_protocol else config.instructions,
        "protocol_text": config.protocol_file,
        "passes": judge.passes,
        "stop_when_decided": judge.stop_when_decided,
        "concurrency": judge.concurrency,
    }
