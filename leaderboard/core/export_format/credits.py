"""A benchmark's name, licence and citation, from CITATION.cff and licence files."""

import re
from typing import Any

from judging.core.errors import InputError, Problem, collecting
from judging.core.formats.text import decode_text
from judging.core.formats.yamlfile import load_yaml
from leaderboard.core.export_format.folders import Folder

CITATION = "CITATION.cff"
_LONGEST = 200
_LONGEST_WHOLE_TITLE = 60
_LICENCE_FILE = re.compile(r"(licen[cs]e|copying)([-_.][\w.-]*)?", re.IGNORECASE)
# The words that name a licence, and its SPDX identifier.
_LICENCES = {
    r"SPDX-License-Identifier: ([\w.+-]+(?: (?:OR|AND|WITH) [\w.+-]+)*)": r"\1",
    r"\bMIT Licen[cs]e|hereby granted, free of charge, to any person": "MIT",
    r"Apache Licen[cs]e,? (?:Version )?(\d\.\d)": r"Apache-\1",
    r"\bBSD[ -](\d)-Clause": r"BSD-\1-Clause",
    r"GNU General Public License Version (\d), \d* ?June": r"GPL-\1.0",
    r"GNU Lesser General Public License Version 3, ": "LGPL-3.0",
    r"GNU Affero General Public License Version 3, ": "AGPL-3.0",
    r"Mozilla Public License,? (?:Version|v\.) (\d\.\d)": r"MPL-\1",
    r"\bCC0[ -]1\.0": "CC0-1.0",
    r"\bCC[ -]BY((?:-(?:NC|ND|SA))*)[ -](\d\.\d)": r"CC-BY\1-\2",
    r"\bAttribution((?:-(?:NC|ND|SA))*) (\d\.\d)": r"CC-BY\1-\2",
}
_SHORT = {"NonCommercial": "NC", "NoDerivatives": "ND", "NoDerivs": "ND", "ShareAlike": "SA"}


def read_credits(folder: Folder) -> tuple[dict[str, str], list[str]]:
    """The settings that these files give, and a warning for each file that cannot be used."""
    problems: list[Problem] = []
    found: dict[str, str] = {}
    names = sorted(path.name for path in folder.root.iterdir() if folder.has(path.name))
    for name in (name for name in names if name.lower() == CITATION.lower()):
        with collecting(problems):
            found = _from_citation(load_yaml(folder.read(name), name), name)
    if not found.get("licence"):
        by_file = {}
        for name in filter(_LICENCE_FILE.fullmatch, names):
            with collecting(problems):
                by_file[name] = _licences_in(decode_text(folder.read(name), name), name)
        licences = list(dict.fromkeys(each for named in by_file.values() for each in named))
        which = f"; see {' and '.join(by_file)}" if licences[1:] else ""
        found["licence"] = (" and ".join(licences) + which)[:_LONGEST]
    warnings = [f"{problem} The file was not used." for problem in problems]
    return {key: value for key, value in found.items() if value}, warnings


def _licences_in(text: str, name: str) -> list[str]:
    words = " ".join(text.split())
    for long, short in _SHORT.items():
        words = words.replace(long, short)
    found = [
        match.expand(identifier)
        for pattern, identifier in _LICENCES.items()
        for match in re.finditer(pattern, words, re.IGNORECASE)
    ]
    if not found:
        raise InputError("This names no known licence. Set it in benchmark.yaml.", file=name)
    return found


def _from_citation(document: object, name: str) -> dict[str, str]:
    if not isinstance(document, dict) or not (title := _text(document, "title")):
        raise InputError("This needs a line with the key title.", file=name)
    preferred = document.get("preferred-citation")
    work = document if not (isinstance(preferred, dict) and preferred.get("title")) else preferred
    licences = document.get("license")
    if isinstance(licences, list):  # any one of them may be used
        document = document | {"license": " OR ".join(map(str, licences))}
    return {
        # A paper's title is too long for a menu, but usually begins with the name.
        "name": (title if len(title) <= _LONGEST_WHOLE_TITLE else title.split(": ")[0])[:_LONGEST],
        "licence": _text(document, "license")[:_LONGEST],
        "citation": _citation({"authors": document.get("authors")} | work),
    }


def _citation(work: dict[str, Any]) -> str:
    authors = work["authors"] if isinstance(work["authors"], list) else [work["authors"]]
    *others, last = [name for name in map(_author, authors) if name] or [""]
    who = f"{', '.join(others)} and {last}" if others else last
    year = _text(work, "year", "date-published", "date-released")[:4]
    version, doi = _text(work, "version"), _text(work, "doi")
    parts = (
        f"{who} ({year})".strip() if year else who,
        _text(work, "title"),
        _text(work, "journal", "collection-title") or _text(work.get("conference"), "name"),
        version and f"Version {version}",
    )
    link = _text(work, "url", "repository-code")
    if doi:
        link = doi if doi.startswith("http") else f"https://doi.org/{doi}"
    sentences = (part if part.endswith((".", "?", "!")) else f"{part}." for part in parts if part)
    return " ".join([*sentences, link]).strip()


def _author(author: object) -> str:
    if isinstance(author, str):
        return " ".join(author.split())
    keys = ("given-names", "name-particle", "family-names", "name-suffix")
    person = " ".join(filter(None, (_text(author, key) for key in keys)))
    return person or _text(author, "name", "alias")


def _text(mapping: object, *keys: str) -> str:
    """The first of these keys that has text, on one line."""
    values = map(mapping.get, keys) if isinstance(mapping, dict) else ()
    return next((" ".join(each.split()) for each in values if each and isinstance(each, str)), "")
