"""Source recall and citation precision: what a book cites, with no model involved."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from judging.core.citations import mentions
from judging.core.citations.estate import Estate
from judging.core.citations.mentions import Mention
from judging.core.claims import ClaimSpec
from judging.core.masking.spellings import name_words

Artifact = tuple[str, str]  # its kind, as in the estate index, and its name

_SOURCE_CODE = re.compile(
    r"c|cc|cpp|cs|go|h|ipynb|java|[jt]sx?|kt|lkml|php|py|rb|rs|scala|swift|tf"
)
_KEPT_IN_FOLDERS = re.compile(r"cfg|conf|env|ini|md|rst|sh|sql|toml|ya?ml")
# Books often cite their author's own working files, which are of these kinds.
_OUTPUT = re.compile(r"csv|diff|html|jsonl?|log|parquet|patch|png|tsv|txt|xlsx|xml")
_PRODUCT = re.compile(r"(?:node|next|vue|react|express|chart|d3|nuxt)\.js", re.IGNORECASE)
_IDENTIFIERS = re.compile(r"[a-z_][\w-]*(?:\.[a-z_]\w*){0,3}")
_SHORT_HASH = 7
# A warehouse copy of these schemas has another name, which books may not use.
_DEFAULT_SCHEMAS = ("public", "dbo", "main")


@dataclass(frozen=True)
class Citations:
    gold: int  # how many paths, tables and commits the claims' evidence names
    gold_cited: tuple[Artifact, ...]
    # Only of the kinds that the estate index lists. Both are empty if there is no index.
    existing: tuple[Artifact, ...]
    unknown: tuple[Artifact, ...]

    @property
    def source_recall(self) -> float | None:
        return len(self.gold_cited) / self.gold if self.gold else None

    @property
    def precision(self) -> float | None:
        cited = len(self.existing) + len(self.unknown)
        return len(self.existing) / cited if cited else None


class CitationReader:
    def __init__(self, claims: Iterable[ClaimSpec], estate: Estate | None = None) -> None:
        self._estate = estate or {}
        gold = set(_gold_sources(claims))
        listed = {(kind, _normal(kind, n)) for kind, names in self._estate.items() for n in names}
        self._known: dict[Artifact, set[str]] = defaultdict(set)
        self._folders: set[str] = set()
        self._schemas: set[str] = set()
        for kind, name in sorted(listed):
            self._learn(kind, name)
        # The claims may spell a listed source another way; it is still one source.
        self._gold = set()
        for kind, name in sorted(gold, key=lambda source: (-len(source[1]), source)):
            same = self._lookup(kind, name)
            if len(same) != 1 or (kind == "paths" and not min(same).endswith(name)):
                self._learn(kind, name)
                same = {name}
            self._gold.add((kind, min(same)))

    def read(self, text: str) -> Citations:
        existing: set[Artifact] = set()
        unknown: set[Artifact] = set()
        cited: set[Artifact] = set()
        for kind, name, meant in self._citations(text):
            if len(meant) == 1:
                name = min(meant)
                cited.add((kind, name))
                if kind == "paths":
                    cited.update((kind, folder) for folder in _folders_of(name))
            if self._estate.get(kind):
                (existing if meant else unknown).add((kind, name))
        found = (cited & self._gold, existing, _fullest_spellings(unknown))
        return Citations(len(self._gold), *(tuple(sorted(artifacts)) for artifacts in found))

    def _learn(self, kind: str, name: str) -> None:
        if kind == "commits":
            keys = [name[:_SHORT_HASH]]
        elif kind == "dashboards":
            keys = [name]
        elif kind == "paths":
            keys = _tails(name, "/")
            self._folders.update(tail for f in _folders_of(name) for tail in _tails(f, "/"))
        else:
            keys = _table_spellings(name)
            self._schemas.update(key.split(".")[0] for key in keys if "." in key)
        for key in keys:
            self._known[kind, key].add(name)

    def _lookup(self, kind: str, name: str) -> set[str]:
        """The known artifacts that this spelling can mean."""
        if kind == "commits":
            alike = self._known.get((kind, name[:_SHORT_HASH]), ())
            return {full for full in alike if full.startswith(name) or name.startswith(full)}
        if meant := self._known.get((kind, name)):
            return {name} if name in meant else meant
        if kind == "dashboards":
            return set()
        # The name may have an extra prefix: the checkout's folder, or the warehouse's project.
        separator = "/" if kind == "paths" else "."
        for tail in _tails(name, separator)[1:]:
            whole = tail in self._known.get((kind, tail), ())
            if whole and (separator in tail or kind == "tables" or name.count("/") != 1):
                return {tail}
        return set()

    def _citations(self, text: str) -> Iterator[tuple[str, str, set[str]]]:
        for mention in set(mentions.hashes(text)):
            meant = self._lookup("commits", mention.name)
            if meant or _is_commit(mention):
                yield "commits", mention.name, meant
        for mention in set(mentions.names(text)):
            if as_path := self._as_path(mention):
                yield "paths", *as_path
                continue
            if as_table := self._as_table(mention):
                yield "tables", *as_table
            if mention.quoted or "_" in mention.name:
                title = _normal("dashboards", mention.name)
                if meant := self._lookup("dashboards", title):
                    yield "dashboards", title, meant
        for written in set(mentions.announced_dashboards(text)):
            title = _normal("dashboards", written)
            meant = self._lookup("dashboards", title)
            # "The `refunds_view` dashboard" may name a dashboard by the table behind it.
            if meant or not self._lookup("tables", written.lower()):
                yield "dashboards", written, meant

    def _as_path(self, mention: Mention) -> tuple[str, set[str]] | None:
        path = _normal("paths", mention.name)
        folder, _, file = path.rpartition("/")
        stem, _, ending = file.rpartition(".")
        if folder or stem or (mention.quoted and not file.islower()):
            if meant := self._lookup("paths", path):
                return path, meant
            if meant := self._lookup("paths", path.replace(".", "/") + ".py"):
                return path, meant
        if folder and path in self._folders:
            return path, {path}
        if not stem or _PRODUCT.fullmatch(path) or (len(stem) < 3 and not folder):
            return None
        is_citation = (
            _SOURCE_CODE.fullmatch(ending)
            or (_KEPT_IN_FOLDERS.fullmatch(ending) and bool(folder))
            or (_OUTPUT.fullmatch(ending) and folder in self._folders)
        )
        return (path, set()) if is_citation and not self._lookup("tables", stem) else None

    def _as_table(self, mention: Mention) -> tuple[str, set[str]] | None:
        name = mention.name.lower()
        parts = name.split(".")
        if not _IDENTIFIERS.fullmatch(name) or "information_schema" in parts:
            return None
        if len(parts) == 1:
            meant = self._lookup("tables", name)
            if meant and (mention.quoted or mention.announced or "_" in name):
                return name, meant
            # In SQL, an unknown bare name is usually the query's own alias.
            is_citation = mention.announced and mention.quoted and "_" in name.strip("_")
            return (name, set()) if is_citation else None
        if any(kind.fullmatch(parts[-1]) for kind in (_SOURCE_CODE, _KEPT_IN_FOLDERS, _OUTPUT)):
            return None
        for at, schema in enumerate(parts[:2]):
            if schema in self._schemas and at + 1 < len(parts):
                table = f"{schema}.{parts[at + 1]}"
                meant = self._lookup("tables", table)
                if meant or self._could_be_table(table, parts[at + 2 :], mention):
                    return table, meant
                return None
        is_unqualified = not self._schemas or parts[-2] in _DEFAULT_SCHEMAS
        if is_unqualified and self._known.get(("tables", parts[-1])):
            return name, self._lookup("tables", parts[-1])
        if holders := self._known.get(("tables", parts[0])):  # a column, named with its table
            return parts[0], holders
        if mention.announced and len(parts[0]) > 2 and not self._lookup("tables", parts[-1]):
            return name, set()
        return None

    def _could_be_table(self, table: str, rest: list[str], mention: Mention) -> bool:
        """A schema may share its name with a package or a mail domain."""
        if table.replace(".", "/") in self._folders:
            return False
        return mention.announced or "_" in table.split(".")[1] or (mention.quoted and not rest)


def _gold_sources(claims: Iterable[ClaimSpec]) -> Iterator[Artifact]:
    for claim in claims:
        for evidence in claim.evidence:
            for key, kind in (("path", "paths"), ("table", "tables"), ("commit_hash", "commits")):
                if name := _normal(kind, str(evidence.get(key) or "")):
                    yield kind, name


def _normal(kind: str, name: str) -> str:
    if kind == "paths":
        return name.strip().replace("\\", "/").removeprefix("./").strip("/")
    if kind == "dashboards":
        return " ".join(name_words(name))
    name = name.strip().strip("`").lower()
    return ".".join(name.replace(":", ".").split(".")[-2:]) if kind == "tables" else name


def _table_spellings(name: str) -> list[str]:
    """A warehouse copy often adds a prefix to the schema name that code and people still use."""
    *_, schema, table = ["", *name.split(".")]
    return [table, *(f"{short}.{table}" for short in _tails(schema, "_") if schema)]


def _fullest_spellings(artifacts: set[Artifact]) -> set[Artifact]:
    """An invented artifact counts once, even if a book shortens its name in several ways."""
    shortened: set[Artifact] = set()
    for kind, name in artifacts:
        if kind == "commits":
            spellings = [name[:end] for end in range(_SHORT_HASH, len(name))]
        else:
            spellings = _table_spellings(name) if kind == "tables" else _tails(name, "/")
        shortened.update((kind, short) for short in spellings if short != name)
    return artifacts - shortened


def _is_commit(mention: Mention) -> bool:
    name = mention.name
    if name.isalpha():
        return mention.announced and mention.quoted
    return mention.announced or (not name.isdigit() and (len(name) <= 12 or len(name) == 40))


def _tails(name: str, separator: str) -> list[str]:
    parts = name.split(separator)
    return [separator.join(parts[at:]) for at in range(len(parts))]


def _folders_of(path: str) -> list[str]:
    parts = path.split("/")
    return ["/".join(parts[:end]) for end in range(1, len(parts))]
