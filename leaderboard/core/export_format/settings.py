"""`benchmark.yaml`: the optional settings file next to `claims/`."""

from datetime import datetime
from typing import Annotated, Any, Literal

import yaml
from pydantic import BaseModel, ConfigDict, Field, ValidationInfo, field_validator

from judging.core.errors import Problem
from judging.core.formats.moments import parse_moment
from judging.core.formats.numbers import check_whole_number
from judging.core.formats.warnings import warn
from judging.core.formats.yamlfile import load_yaml
from leaderboard.core.export_format.shapes import parse_shape
from leaderboard.core.export_format.strata_descriptions import Descriptions

SETTINGS = "benchmark.yaml"
MAX_RUNS = 100
MAX_REGISTRATION_DAYS = 365

_Line = Annotated[str, Field(max_length=200)]
_Count = Annotated[int, Field(ge=0, le=1_000_000)]


class Link(BaseModel):
    title: _Line
    url: Annotated[str, Field(max_length=2000)]

    @field_validator("url")
    @classmethod
    def _is_web_address(cls, url: str) -> str:
        if not url.lower().startswith(("https://", "http://")):
            raise ValueError("A link must begin with https:// or http://")
        return url


class Settings(BaseModel):
    """None means that the file leaves the setting as it is."""

    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)

    name: Annotated[str, Field(min_length=1, max_length=200)] | None = None
    kind: Literal["books", "tasks"] = "books"
    description: str | None = None
    brief: str | None = None
    links: list[Link] | None = None
    licence: _Line | None = None
    citation: str | None = None
    runs: Annotated[int, Field(ge=1, le=MAX_RUNS)] | None = None
    strata: list[str] | None = None
    strata_descriptions: Descriptions | None = None
    visibility: Literal["public", "sealed", "private"] | None = None
    auto_publish: bool | None = None
    opens_at: datetime | None = None
    closes_at: datetime | None = None
    quota_submissions: _Count | None = None
    quota_days: Annotated[int, Field(ge=1, le=3650)] | None = None
    appeal_limit: _Count | None = None
    registration: Literal["off", "offered", "required"] | None = None
    registration_days: Annotated[int, Field(ge=1, le=MAX_REGISTRATION_DAYS)] | None = None
    canary: _Line | None = None
    # Of graded tasks. `cluster_by` names the tag whose groups are resampled whole.
    cluster_by: _Line | None = None
    # Without a pass mark, the mean score ranks and pass rates are not shown.
    has_pass_mark: bool | None = None
    ranked_by: Literal["pass_rate", "mean_score"] | None = None
    # How result files are read: the options of `import_results`.
    pass_mark: _Line | None = None
    max_score: _Line | None = None
    scorer: _Line | None = None

    @field_validator("links", mode="before")
    @classmethod
    def _short_links(cls, links: Any) -> Any:
        """Links may also be a mapping of titles to URLs, or a list of URLs."""
        if isinstance(links, dict):
            return [{"title": title, "url": url} for title, url in links.items()]
        if isinstance(links, list):
            return [{"title": x[:200], "url": x} if isinstance(x, str) else x for x in links]
        return links

    @field_validator("opens_at", "closes_at", mode="before")
    @classmethod
    def _moment(cls, given: object, info: ValidationInfo) -> datetime | None:
        closing = info.field_name == "closes_at"
        return None if given is None else parse_moment(str(given), closing=closing)

    @field_validator(
        "runs",
        "quota_submissions",
        "quota_days",
        "appeal_limit",
        "registration_days",
        mode="before",
    )
    @classmethod
    def _whole(cls, given: object) -> object:
        check_whole_number(given)
        return given


def read_settings(data: bytes, name: str) -> Settings:
    document = load_yaml(data, name) or {}
    if isinstance(document, dict) and "license" in document:
        document.setdefault("licence", document.pop("license"))
    settings = parse_shape(Settings, document, name)
    if settings.opens_at and settings.closes_at and settings.closes_at <= settings.opens_at:
        warn([Problem("This is not after opens_at, so no team can submit.", name, "closes_at")])
    links = document.get("links") if isinstance(document, dict) else None
    warn(
        Problem(f"The key {key[:80]!r} is not read. A link has title and url.", name, "links")
        for link in (links if isinstance(links, list) else [])
        if isinstance(link, dict)
        for key in link
        if key not in Link.model_fields
    )
    return settings


def write_settings(settings: Settings) -> bytes:
    document = settings.model_dump(mode="json", exclude_none=True, exclude={"canary"})
    return yaml.safe_dump(document, sort_keys=False, allow_unicode=True, width=100).encode()
