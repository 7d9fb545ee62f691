"""Claim files, read and written: YAML lists of claims, with more tags in category_maps.json."""

import difflib
import json
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import Any

import yaml

from judging.core.claims import ClaimSpec, TaggedClaim
from judging.core.errors import InputError, Problem, collecting
from judging.core.formats import claimkeys, claimtags
from judging.core.formats.claimsource import source_of, updated
from judging.core.formats.jsonfile import dump_json, load_json
from judging.core.formats.warnings import warn
from judging.core.formats.yamldoubts import PROSE_KEYS, Doubt
from judging.core.formats.yamlfile import UNQUOTED, as_text, load_marked_yaml
from judging.core.humanize import listed

CATEGORY_MAP = "category_maps.json"
MAX_ID_LENGTH = 100
_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]*")
_MATCH_KEYS = ("must_include", "must_not_include", "traps", "rubric")
_SPEC_KEYS = ("claim_id", "id", "claim_text", "text", "evidence", "match", *_MATCH_KEYS)


@dataclass(frozen=True)
class ClaimFiles:
    claims: list[TaggedClaim]
    # The tags that a board breaks recall down by, unless its maintainers choose others.
    strata: list[str]


def is_claim_file(name: str) -> bool:
    path = PurePosixPath(name.lower())
    if path.name.startswith(".") or path.stem == "benchmark":
        return False
    return path.suffix in (".yaml", ".yml") or path.name == CATEGORY_MAP


def is_id(code: str) -> bool:
    return len(code) <= MAX_ID_LENGTH and bool(_ID.fullmatch(code))


def read_claims(files: Mapping[str, bytes], *, tasks: bool = False) -> ClaimFiles:
    """Read every claim, or raise an InputError with every problem. Other files are ignored.

    With `tasks`, the claims are items graded elsewhere, which need only an id.
    """
    problems: list[Problem] = []
    warnings: list[Problem] = []
    found: list[tuple[str, int, Any]] = []
    categories: dict[str, dict[str, Any]] = {}
    for name in sorted(filter(is_claim_file, files)):
        with collecting(problems):
            if name.lower().endswith(".json"):
                categories |= _read_map(files[name], name)
            else:
                items = _read_list(files[name], name, problems, warnings)
                found += [(name, *item) for item in enumerate(items, 1)]

    claims: list[TaggedClaim] = []
    first_seen: dict[str, str] = {}
    bare = []
    for name, position, fields in found:
        reader = _ClaimReader(as_text(fields), tasks)
        spec, extras = reader.read()
        if spec.code in first_seen:
            reader.causes.append(f"This id is already used in {first_seen[spec.code]}.")
        elif spec.code:
            first_seen[spec.code] = name
        place = f"claim {spec.code}" if spec.code else f"claim number {position}"
        problems += [Problem(cause, name, place) for cause in reader.causes]
        if not tasks:
            others = {key: value for key, value in extras.items() if key not in reader.misspelt}
            warnings += [Problem(c, name, place) for c in claimkeys.doubts_about(spec, others)]
        bare += [spec.code] * reader.lacks_points
        own_tags = claimtags.tags_of(extras, categories.get(spec.code, {}))
        source = "" if tasks or reader.causes else source_of(_with_points(fields, spec))
        claims.append(TaggedClaim(spec, own_tags, extras, source))

    if not problems and (absent := [code[:80] for code in categories if code not in first_seen]):
        cause = f"No claim in these files has the id {listed(absent)}, so its tags are not used."
        warnings.append(Problem(cause, CATEGORY_MAP))
    if not problems and 0 < len(bare) < len(claims):
        cause = f"Unlike the others, these claims have no must_include: {listed(bare)}."
        warnings.append(Problem(f"{cause} A book must state the whole text of each."))
    warn(warnings)
    if not claims and not problems:
        problems.append(Problem("There are no claims. Provide .yaml files, or one spreadsheet."))
    if problems:
        raise InputError(problems)
    tags = claimtags.spelled_alike([claim.tags for claim in claims])
    claims = [replace(claim, tags=own) for claim, own in zip(claims, tags, strict=True)]
    return ClaimFiles(claims, claimtags.default_strata(claims))


def write_claims(claims: Iterable[TaggedClaim]) -> dict[str, bytes]:
    """Files that `read_claims` reads back with the same digests, tags and sources."""
    documents, categories = [], {}
    for claim in claims:
        extras = dict(claim.extras)
        if extras.get("tags"):
            extras["tags"] = {key: claim.tags[key] for key in extras["tags"] if key in claim.tags}
        if claim.source:
            tags = {"tags": extras["tags"]} if "tags" in extras else {}
            documents.append(json.loads(source_after_edit(claim.source, claim)) | tags)
        else:
            documents.append(_document(claim.spec, extras))
        categories[claim.spec.code] = claimtags.map_entry(claim.tags, extras)
    style: dict[str, Any] = {"Dumper": _PlainDumper, "sort_keys": False, "width": 100}
    text = yaml.dump(documents, allow_unicode=True, **style)
    # Reading normalises text, so anything that it would change is written as escapes.
    if not unicodedata.is_normalized("NFC", text) or re.search("[\x85\u2028\u2029]", text):
        text = yaml.dump(documents, allow_unicode=False, **style)
    return {"claims.yaml": text.encode(), CATEGORY_MAP: dump_json({"claims": categories})}


def source_after_edit(source: str, claim: TaggedClaim) -> str:
    """`source` with the values of `claim`. What is unchanged keeps its place, spelling and type."""
    wanted = _document(*claim.contents)
    if not source:
        return source_of(wanted)
    document = json.loads(source)
    held = _document(*_ClaimReader(as_text(document), tasks=False).read())
    wanted, held = (each.pop("match") | each for each in (wanted, held))
    for key in (key for key in held | wanted if held.get(key) != wanted.get(key)):
        place, name = _place_of(key, document)
        if key in wanted:
            place[name] = updated(place.get(name), wanted[key])
        else:
            del place[name]
    return source_of(document)


def _with_points(document: dict[str, Any], spec: ClaimSpec) -> dict[str, Any]:
    """A claim that is its own point has that point in its source, for a protocol file to send."""
    place, key = _place_of("must_include", document)
    if as_text(place.get(key)):
        return document
    points: dict[str, Any] = {key: list(spec.points)}
    return document | (
        points if key in document else {"match": (document.get("match") or {}) | points}
    )


def _place_of(key: str, document: dict[str, Any]) -> tuple[dict[str, Any], str]:
    """The mapping and the name under which a claim's file keeps a key, or would keep it."""
    if key in _MATCH_KEYS and key not in document and document.get("match"):
        return document["match"], key
    short = key.removeprefix("claim_")
    return document, short if short in ("id", "text") and short in document else key


def _read_list(
    data: bytes, name: str, problems: list[Problem], warnings: list[Problem]
) -> list[Any]:
    doubts: list[Doubt] = []
    document = load_marked_yaml(data, name, doubts=doubts)
    for doubt in doubts:
        # Released claims are frozen, so half a sentence must not get that far.
        is_error = doubt.is_sure and doubt.key in PROSE_KEYS and doubt.key in _SPEC_KEYS
        (problems if is_error else warnings).append(doubt.problem(name))
    if isinstance(document, dict):
        if "claims" in document and (others := [key[:80] for key in document if key != "claims"]):
            cause = f"Only the key claims is read here, not {listed(others)}."
            warnings.append(Problem(f"{cause} Move what counts into each claim.", name))
        document = document.get("claims", [document])
    if document is not None and not isinstance(document, list):
        raise InputError("A claim file is a list; start each claim with '- claim_id:'.", file=name)
    return document or []


def _read_map(data: bytes, name: str) -> dict[str, dict[str, Any]]:
    document = load_json(data, name)
    claims = document.get("claims") if isinstance(document, dict) else None
    if not isinstance(claims, dict):
        raise InputError("This file needs a 'claims' object from claim ids to tags.", file=name)
    if wrong := [code for code, tags in claims.items() if not isinstance(tags, dict)]:
        cause = "Its tags must be an object of names and values."
        raise InputError(Problem(cause, name, f"claim {code}") for code in wrong)
    return claims


class _ClaimReader:
    """Reads as much of one claim as it can, and lists each problem in `causes`."""

    def __init__(self, fields: Any, tasks: bool) -> None:
        self.fields = dict(fields) if isinstance(fields, dict) else None
        self.tasks = tasks
        self.causes: list[str] = []
        self.misspelt: set[str] = set()
        self.lacks_points = False

    def read(self) -> tuple[ClaimSpec, dict[str, Any]]:
        if self.fields is None:
            self.causes.append("A claim is a mapping with claim_id and claim_text.")
            return ClaimSpec(""), {}
        fields = self._flattened(self.fields)
        spec = ClaimSpec(
            code=self._code(fields.get("claim_id")),
            text=self._text(fields.get("claim_text"), "claim_text", required=not self.tasks),
            points=self._statements(fields, "must_include"),
            forbidden=self._statements(fields, "must_not_include"),
            traps=self._statements(fields, "traps"),
            rubric=self._text(fields.get("rubric"), "rubric"),
            evidence=self._evidence(fields.get("evidence")),
        )
        extras = self._extras(fields)
        if not (spec.points or self.tasks):
            self.lacks_points = True
            self.causes += self._lost_points(
                extras | {key: fields.get(key) for key in ("claim_text", "rubric", "evidence")}
            )
            spec = replace(spec, points=(spec.text,))
        return spec, extras

    def _lost_points(self, others: dict[str, Any]) -> Iterator[str]:
        """A slip in typing must not make a claim its own point."""
        for key, value in others.items():
            if claimkeys.has_inner_points(value):
                yield f"must_include is inside {key[:80]!r}. Indent it as far as claim_text is."
            elif key not in self.misspelt and claimkeys.means_points(key, value):
                yield f"must_include is missing. Is {key[:80]!r} meant to be it?"

    def _flattened(self, fields: dict[str, Any]) -> dict[str, Any]:
        """The claim with `match` merged in, and `id` and `text` renamed to their long keys."""
        match = fields.pop("match", None) or {}
        if not isinstance(match, dict):
            self.causes.append("match must be a mapping that contains must_include.")
            match = {}
        for key in match.keys() - set(_MATCH_KEYS):
            hint = claimkeys.hint_for(key)
            self.causes.append(f"match has the unknown key {key!r}. {hint}")
        moved = {key: match[key] for key in _MATCH_KEYS if key in match}
        moved |= {f"claim_{key}": fields.pop(key) for key in ("id", "text") if key in fields}
        self.causes += [f"{key} is given twice. Keep one." for key in moved if key in fields]
        return fields | moved

    def _code(self, value: Any) -> str:
        code = self._text(value, "claim_id", required=True).strip()
        if len(code) > MAX_ID_LENGTH:
            self.causes.append(f"claim_id is longer than {MAX_ID_LENGTH} characters.")
        elif code and not (code.isprintable() if self.tasks else _ID.fullmatch(code)):
            self.causes.append("claim_id may contain only letters, digits, '-', '_' and '.'.")
        return code[:MAX_ID_LENGTH]

    def _text(self, value: Any, what: str, *, required: bool = False) -> str:
        if isinstance(value, dict | list):
            keys = value if isinstance(value, dict) else ()
            hint = " Weights are not used." if any(map(claimkeys.is_weight, keys)) else ""
            self.causes.append(f"{what} must be text. Put it in quotes if it has a colon.{hint}")
            return ""
        if required and not (value or "").strip():
            self.causes.append(f"{what} is missing or empty.")
        return value or ""

    def _statements(self, fields: dict[str, Any], key: str) -> tuple[str, ...]:
        value = fields.get(key) or []
        items = value if isinstance(value, list) else [value]
        return tuple(
            self._text(item, f"Item {number} of {key}", required=True)
            for number, item in enumerate(items, 1)
        )

    def _evidence(self, value: Any) -> tuple[dict[str, Any], ...]:
        items = value if isinstance(value, list) else [value] if value else []
        if not all(isinstance(item, dict | str) for item in items):
            self.causes.append("Each item of evidence must be a mapping or a line of text.")
            return ()
        return tuple({"excerpt": item} if isinstance(item, str) else item for item in items)

    def _extras(self, fields: dict[str, Any]) -> dict[str, Any]:
        extras = {key: value for key, value in fields.items() if key not in _SPEC_KEYS}
        for key in extras.keys() - {"tags"}:
            # Otherwise a misspelt rubric key would silently drop its points.
            for meant in difflib.get_close_matches(str(key).lower(), _MATCH_KEYS, 1, 0.85):
                self.causes.append(f"The key {key!r} is unknown. Did you mean {meant}?")
                self.misspelt.add(key)
        tags = extras.get("tags") or {}
        if not isinstance(tags, dict) or any(isinstance(v, dict | list) for v in tags.values()):
            self.causes.append("tags must map each name to one value, such as 'area: billing'.")
            del extras["tags"]
        return extras


def _document(spec: ClaimSpec, extras: dict[str, Any]) -> dict[str, Any]:
    match = {"must_include": list(spec.points), "must_not_include": list(spec.forbidden)}
    flags = {
        key: UNQUOTED + extras[key]
        for key in claimtags.HISTORY_FLAGS
        if extras.get(key) in ("true", "false")
    }
    return {
        "claim_id": spec.code,
        "claim_text": spec.text,
        **(extras | flags),
        "evidence": list(spec.evidence),
        "match": {**match, "rubric": spec.rubric},
        **({"traps": list(spec.traps)} if spec.traps else {}),
    }


class _PlainDumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_marked(self: Any, text: str) -> Any:
        if not text.startswith(UNQUOTED):
            return self.represent_str(text)
        return self.represent_scalar(
            self.resolve(yaml.ScalarNode, text[1:], (True, False)), text[1:]
        )


_PlainDumper.add_representer(str, _PlainDumper.represent_marked)
