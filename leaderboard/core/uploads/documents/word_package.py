"""The XML parts of a Word file, read within the limits."""

import io
import posixpath
import re
from xml.etree.ElementTree import Element

from defusedxml.ElementTree import fromstring

from judging.core.errors import InputError
from leaderboard.core.uploads.archives import ArchiveLimits, read_archive
from leaderboard.core.uploads.documents.conversion import Conversion

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
R = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"
DAMAGED = "This is a Word file that is damaged or was cut short. Save it again as .docx."
_LIMITS = ArchiveLimits(unpacked_bytes=2**40, members=5000)  # only the XML is unpacked
# Word's "Strict" format has other names for the same things.
_STRICT = {
    "http://purl.oclc.org/ooxml/wordprocessingml/main": W[1:-1],
    "http://purl.oclc.org/ooxml/officeDocument/relationships": R[1:-1],
}
# The parser copies a namespace into each name that uses it.
_LONG_NAMESPACE = re.compile(
    r"""xmlns[^\s=<]{0,200}+(?:[^\s=<]|\s*+=\s*+("[^"]{200}|'[^']{200}))"""
)


def local_name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def value(element: Element | None, *path: str) -> str | None:
    """The value of the setting at this path; "" if it has none, and None if it is absent."""
    found = None if element is None else element.find("/".join(W + step for step in path))
    return None if found is None else found.get(f"{W}val", "")[:100]


def is_on(setting: str | None) -> bool:
    return setting not in (None, "0", "false", "off")


class Package:
    def __init__(self, data: bytes, conversion: Conversion) -> None:
        self.conversion = conversion
        self.parts: dict[str, bytes] = {}
        self.relations: dict[str, Element] = {}
        if data.count(b"PK\x01\x02") > _LIMITS.members:
            raise conversion.too_large(f"{_LIMITS.members:,} images and other parts")
        try:
            for member in read_archive(io.BytesIO(data), conversion.name, _LIMITS):
                if member.path.endswith((".xml", ".rels")):
                    conversion.count(markup_bytes=member.size)
                    self.parts[member.path] = member.read()
        except InputError:
            conversion.count()  # a limit that was passed is the better message
            raise conversion.refuse(DAMAGED) from None
        self.main = next(iter(self.related("", "officeDocument")), "word/document.xml")

    def xml(self, path: str) -> Element:
        """The part's root, which is empty if there is no such part."""
        data = self.parts.get(path, b"<none/>")
        text = data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
        self.conversion.count(
            elements=max(text.count("<") - text.count("</"), text.count("=") // 5)
        )
        if "\x00" in text or _LONG_NAMESPACE.search(text):
            raise self.conversion.refuse(DAMAGED)
        for strict, usual in _STRICT.items():
            text = text.replace(strict, usual)
        root: Element = fromstring(text, forbid_dtd=True)
        return root

    def targets(self, path: str, kind: str) -> dict[str, str]:
        """What a part refers to, by id."""
        folder, name = posixpath.split(path)
        if (listing := posixpath.join(folder, "_rels", f"{name}.rels")) not in self.relations:
            self.relations[listing] = self.xml(listing)
        return {
            each.get("Id", ""): each.get("Target", "")
            for each in self.relations[listing]
            if each.get("Type", "").endswith(f"/{kind}")
        }

    def related(self, path: str, kind: str) -> list[str]:
        """The paths of the parts of one kind, such as the footnotes of the main part."""
        folder = posixpath.dirname(path)
        targets = self.targets(path, kind).values()
        paths = (posixpath.normpath(posixpath.join(folder, each)).lstrip("/") for each in targets)
        return [each for each in dict.fromkeys(paths) if each in self.parts]

    def path_of(self, kind: str) -> str:
        return next(iter(self.related(self.main, kind)), f"word/{kind}.xml")
