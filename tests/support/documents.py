"""Word files and exports of pages, built in memory."""

from html import escape
from urllib.parse import quote

from tests.support.packing import zipped

_OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006"
_PACKAGE = "http://schemas.openxmlformats.org/package/2006"
_NAMESPACES = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    f'xmlns:r="{_OFFICE}/relationships" xmlns:m="{_OFFICE}/math" xmlns:x="urn:other" '
    'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'
)


def run(text, settings=""):
    return f'<w:r><w:rPr>{settings}</w:rPr><w:t xml:space="preserve">{escape(text)}</w:t></w:r>'


def paragraph(text, settings=""):
    return f"<w:p><w:pPr>{settings}</w:pPr>{run(text)}</w:p>"


def _relations(targets):
    listed = "".join(
        f'<Relationship Id="{kind}" Type="{_OFFICE}/relationships/{kind}" Target="{target}"/>'
        for kind, target in targets.items()
    )
    return f'<Relationships xmlns="{_PACKAGE}/relationships">{listed}</Relationships>'


def word_file(body, *, targets=None, prolog="", **parts):
    """`body` and `parts`, such as styles, are XML. `targets` are links and images, by kind."""
    files = {
        f"word/{name}.xml": f"{prolog}<w:{name} {_NAMESPACES}>{xml}</w:{name}>"
        for name, xml in {"document": f"<w:body>{body}</w:body>", **parts}.items()
    }
    related = {name: f"{name}.xml" for name in parts} | (targets or {})
    files["word/_rels/document.xml.rels"] = _relations(related)
    files["_rels/.rels"] = _relations({"officeDocument": "word/document.xml"})
    files["docProps/core.xml"] = "<properties><creator>The Author</creator></properties>"
    return zipped(files)


def word_book(text):
    """A Word file with a paragraph for each line."""
    return word_file("".join(paragraph(line) for line in text.splitlines() if line))


def notion_export(first="Kilns are hot.", second="Glazes run."):
    """A zip in a zip. The top page links to Kilns before Glazes."""
    kilns, glazes = f"Wiki/Kilns {'b' * 32}.md", f"Wiki/Glazes {'c' * 32}.md"
    pages = {
        glazes: f"# Glazes\n\n{second}\n",
        kilns: f"# Kilns\n\n{first}\n",
        f"Wiki {'a' * 32}.md": f"# Wiki\n\n[Kilns]({quote(kilns)})\n\n[Glazes]({quote(glazes)})\n",
    }
    return zipped({"Export-1f-Part-1.zip": zipped(pages)})
