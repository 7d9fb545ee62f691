"""A Word file as Markdown: mammoth makes HTML of it, which is converted like any other."""

import io
import zipfile
from xml.etree.ElementTree import Element, ParseError, SubElement, tostring

import mammoth

from leaderboard.core.uploads.documents.conversion import Conversion
from leaderboard.core.uploads.documents.html_markdown import to_markdown
from leaderboard.core.uploads.documents.word_body import Rewriter, text_of
from leaderboard.core.uploads.documents.word_package import DAMAGED, Package, R, W
from leaderboard.core.uploads.documents.word_styles import LEVELS, Numbering, Styles

_RELATIONS = "{http://schemas.openxmlformats.org/package/2006/relationships}"
_OUTSIDE_THE_TEXT = {
    "comments": "Comments were left out",
    "header": "Page headers and footers were left out",
    "footer": "Page headers and footers were left out",
}
# For the styles that `Rewriter` gives.
_STYLE_MAP = "\n".join(
    [
        "p.Code => pre:separator('\\n')",
        "r.Code => code",
        *(
            f"p.{kind}{level} => {'ul|ol > li > ' * level}{kind} > li:fresh"
            for kind in ("ul", "ol")
            for level in range(LEVELS)
        ),
    ]
)


def word_to_markdown(data: bytes, conversion: Conversion) -> str:
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise conversion.refuse(
                "This Word file is encrypted. Save a copy without a password or a sensitivity "
                "label, and send that."
            )
        raise conversion.refuse("This is an old Word file (.doc). Open it and save it as .docx.")
    if not data.startswith(b"PK"):
        raise conversion.refuse(
            "This is not a Word file, although its name says so. Open it and save it as .docx, "
            "or give it its real ending, such as .md."
        )
    try:
        result = mammoth.convert_to_html(
            _simplified(Package(data, conversion)),
            style_map=_STYLE_MAP,
            include_embedded_style_map=False,
            external_file_access=False,
        )
    except (ParseError, ValueError, LookupError, AttributeError, RecursionError):
        raise conversion.refuse(DAMAGED) from None
    for message in result.messages:
        if "w:sym" in message.message:
            conversion.note("Symbols from a special font were left out")
    return to_markdown(result.value, conversion, has_list_numbers=True)


def _simplified(package: Package) -> io.BytesIO:
    """A new Word file with only the text, its notes and its links."""
    conversion = package.conversion
    if (document := package.xml(package.main)).tag != f"{W}document":
        raise conversion.refuse(DAMAGED)
    styles, numbering = (package.xml(package.path_of(kind)) for kind in ("styles", "numbering"))
    rewriter = Rewriter(Styles(styles), Numbering(numbering), conversion)
    rewriter.links = package.targets(package.main, "hyperlink")
    parts = {"document": rewriter.rewrite(document)[0]}
    for kind in ("footnote", "endnote"):
        path = package.path_of(f"{kind}s")
        rewriter.links = package.targets(path, "hyperlink")
        parts[f"{kind}s"] = notes = Element(f"{W}{kind}s")
        for note in package.xml(path):
            if (kind, number := note.get(f"{W}id", "")) in rewriter.notes:
                kept = SubElement(notes, W + kind, {f"{W}id": number})
                kept.extend(rewriter.children(note, 0))
    for kind, change in _OUTSIDE_THE_TEXT.items():
        for root in map(package.xml, package.related(package.main, kind)):
            for text in map(text_of, root if kind == "comments" else [root]):
                if text.strip():
                    conversion.note(change, text)
    links = Element(f"{_RELATIONS}Relationships")
    for link_id, url in enumerate(rewriter.used_links, 1):
        link = {"Id": str(link_id), "Target": url, "Type": f"{R[1:-1]}/hyperlink"}
        SubElement(links, f"{_RELATIONS}Relationship", link)
    simple = io.BytesIO()
    with zipfile.ZipFile(simple, "w") as archive:
        for name, root in parts.items():
            archive.writestr(f"word/{name}.xml", tostring(root))
            archive.writestr(f"word/_rels/{name}.xml.rels", tostring(links))
    return simple
