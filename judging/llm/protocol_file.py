"""Reading a protocol file. It is data: nothing in it is run, and every mistake has its line."""

import difflib
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any

from judging.core.errors import InputError, Problem
from judging.core.formats.text import MEGABYTE, decode_text, describe_size
from judging.core.formats.yamlfile import Located, load_located_yaml
from judging.core.verdicts import Outcome
from judging.llm.own_protocol import OPTIONAL_REPLY_KEYS, OwnProtocol, word

MAX_BYTES = MEGABYTE
MAX_PROMPT_LENGTH = 100_000


def read_from_disk(path: Path) -> tuple[str, OwnProtocol]:
    """The system prompt and the protocol."""

    def beside(name: PurePosixPath) -> bytes:
        try:
            target = (path.parent / name).resolve()
        except RuntimeError:  # a loop of links
            raise InputError("It is a link that leads nowhere.") from None
        if not target.is_relative_to(path.parent.resolve()):
            raise InputError("It is a link to a file outside the protocol file's folder.")
        if not target.is_file():
            raise InputError("There is no such file in the protocol file's folder.")
        return _read(target)

    return read_protocol(_read(path), str(path), beside)


def read_uploads(name: str, data: bytes, others: Mapping[str, bytes]) -> tuple[str, OwnProtocol]:
    """Browsers send no folders, so `system_file` is found among `others` by its last part."""
    unused = dict(others)

    def uploaded(wanted: PurePosixPath) -> bytes:
        if wanted.name not in unused:
            raise InputError(f"Upload {wanted.name} together with the protocol file.")
        return unused.pop(wanted.name)

    found = read_protocol(data, name, uploaded)
    if unused:
        cause = f"{name} does not name this file in system_file. Leave it out, or name it there."
        raise InputError(Problem(cause, other) for other in unused)
    return found


def read_protocol(
    data: bytes, name: str, read_file: Callable[[PurePosixPath], bytes]
) -> tuple[str, OwnProtocol]:
    document = load_located_yaml(data, name, limit=MAX_BYTES)
    if not isinstance(document, dict):
        cause = "A protocol file is a YAML mapping with the keys system, user, claim and reply."
        raise InputError(cause, file=name, place="line 1")
    reader = _Reader(document)
    reader.check_keys(document, ("system", "system_file", "user", "claim", "reply"))
    system = reader.system(read_file)
    fields = {"user": reader.user(), "claim": reader.claim(), **reader.reply()}
    if reader.faults:
        faults = sorted(reader.faults, key=lambda fault: fault[0])
        raise InputError(Problem(cause, name, f"line {line}") for line, cause in faults)
    # Through JSON, so that no text still carries its line.
    return system, OwnProtocol.model_validate_json(OwnProtocol(**fields).model_dump_json())


def _read(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"The file cannot be read: {error.strerror}.", file=str(path)) from None


class _Reader:
    """Reads as much as it can, and lists each mistake with its line in `faults`."""

    def __init__(self, document: dict[str, Any]) -> None:
        self.document = document
        self.faults: list[tuple[int, str]] = []

    def fault(self, mapping: dict[str, Any], key: str, cause: str) -> None:
        """At the key's line or, if the key is missing, where its mapping starts."""
        at = next((each for each in mapping if each == key), next(iter(mapping), None))
        self.faults.append((at.line if isinstance(at, Located) else 1, cause))

    def check_keys(self, mapping: dict[str, Any], known: Sequence[str]) -> None:
        for key in mapping.keys() - set(known):
            close = difflib.get_close_matches(key.lower(), known, 1)
            advice = f"Did you mean {close[0]}?" if close else f"Use {', '.join(known)}."
            self.fault(mapping, key, f"The key {key[:80]!r} is unknown here. {advice}")

    def text(self, mapping: dict[str, Any], key: str) -> str:
        value = mapping.get(key)
        if isinstance(value, dict | list):
            self.fault(mapping, key, f"{key} must be text. Put it in quotes.")
        elif not (value and value.strip()):
            self.fault(mapping, key, f"{key} is missing or empty.")
        elif len(value) > MAX_PROMPT_LENGTH:
            self.fault(mapping, key, f"{key} has over {MAX_PROMPT_LENGTH:,} characters.")
        else:
            return str(value)
        return ""

    def mapping(self, parent: dict[str, Any], key: str, example: str) -> dict[str, Any]:
        value = parent.get(key)
        if isinstance(value, dict) and value:
            return value
        self.fault(parent, key, f"{key} needs keys under it, such as '{example}'.")
        return {}

    def outcome(self, mapping: dict[str, Any], key: str) -> str:
        verdict = word(self.text(mapping, key))
        if verdict and verdict not in list(Outcome):
            cause = f"{verdict[:80]!r} is not a verdict. Use {', '.join(Outcome)}."
            self.fault(mapping, key, cause)
        return verdict

    def system(self, read_file: Callable[[PurePosixPath], bytes]) -> str:
        document = self.document
        if ("system" in document) == ("system_file" in document):
            cause = "Give the system prompt once: as text in system, or as a path in system_file."
            self.fault(document, "system_file", cause)
            return ""
        if "system" in document:
            return self.text(document, "system")
        if name := self.text(document, "system_file"):
            try:
                return _system_prompt(name, read_file)
            except InputError as error:
                cause = f"system_file {name[:200]!r} cannot be used. {error.problems[0].cause}"
                self.fault(document, "system_file", cause)
        return ""

    def user(self) -> str:
        template = self.text(self.document, "user")
        if template and template.count("{book}") != 1:
            self.fault(self.document, "user", "user must have {book} exactly once.")
        if template and "{claim}" not in template:
            self.fault(
                self.document, "user", "user must have {claim}, where the claim's JSON goes."
            )
        return template

    def claim(self) -> list[tuple[str, str]]:
        keys = self.mapping(self.document, "claim", "statement: claim_text")
        pairs = [(sent, self.text(keys, sent)) for sent in keys]
        for sent in (sent for sent, key in pairs if key == "tags"):
            self.fault(
                keys, sent, "A claim's tags can change without judging, so they cannot be sent."
            )
        return pairs

    def reply(self) -> dict[str, Any]:
        reply = self.mapping(self.document, "reply", "verdict: verdict")
        self.check_keys(reply, (*OPTIONAL_REPLY_KEYS, "verdict"))
        fields = {key: self.text(reply, key) for key in OPTIONAL_REPLY_KEYS if key in reply}
        if isinstance(rule := reply.get("verdict"), dict) and rule:
            return fields | self.verdict_rule(rule, has_forbidden="forbidden" in reply)
        return fields | {"verdict": self.text(reply, "verdict")} if reply else {}

    def verdict_rule(self, rule: dict[str, Any], *, has_forbidden: bool) -> dict[str, Any]:
        self.check_keys(rule, ("from", "map", "if_forbidden_found"))
        fields: dict[str, Any] = {"verdict": self.text(rule, "from")}
        if "map" in rule:
            words, verdicts = self.mapping(rule, "map", "stated: correct"), {}
            for said in words:
                if not word(said) or word(said) in verdicts:
                    self.fault(words, said, f"{said[:80]!r} is empty, or repeats an earlier word.")
                verdicts[word(said)] = self.outcome(words, said)
            fields["verdict_map"] = list(verdicts.items())
        if "if_forbidden_found" in rule:
            fields["if_forbidden_found"] = self.outcome(rule, "if_forbidden_found")
            if not has_forbidden:
                cause = "if_forbidden_found needs the key forbidden under reply."
                self.fault(rule, "if_forbidden_found", cause)
        return fields


def _system_prompt(name: str, read_file: Callable[[PurePosixPath], bytes]) -> str:
    path = PureWindowsPath(name)  # which reads both kinds of slash
    if path.anchor or ".." in path.parts:
        raise InputError("Give a path under the protocol file's folder, with no '..' in it.")
    try:
        data = read_file(PurePosixPath(*path.parts))
    except OSError as error:
        raise InputError(f"The file cannot be read: {error.strerror}.") from None
    if len(data) > MAX_BYTES:
        raise InputError(f"It is over the limit of {describe_size(MAX_BYTES)}.")
    text = decode_text(data, name).removesuffix("\n")
    if not text.strip() or len(text) > MAX_PROMPT_LENGTH:
        raise InputError(f"It must have text, of at most {MAX_PROMPT_LENGTH:,} characters.")
    return text
