import pytest

from judging.core.errors import InputError
from judging.core.formats.text import MEGABYTE
from judging.core.formats.warnings import reporting_warnings
from leaderboard.core.uploads.books import read_book, read_pages
from tests.support.documents import paragraph, run, word_book, word_file
from tests.support.packing import zipped


def converted(data, name="a.docx"):
    warnings = []
    with reporting_warnings(warnings.append):
        book = read_book(data if isinstance(data, bytes) else data.encode(), name)
    assert book.data == book.text.encode()
    return book.text.removesuffix("\n"), "\n".join(warnings)


def item(text, list_id, level=0, style=""):
    numbering = f'<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="{list_id}"/></w:numPr>'
    return paragraph(text, f'<w:pStyle w:val="{style}"/>{numbering}')


def level(number, form, pattern, start=1):
    settings = f'<w:start w:val="{start}"/><w:numFmt w:val="{form}"/><w:lvlText w:val="{pattern}"/>'
    return f'<w:lvl w:ilvl="{number}">{settings}</w:lvl>'


def test_word_keeps_headings_and_the_numbers_that_its_reader_sees():
    kinds = [
        level(0, "decimal", "%1.", 3) + level(1, "lowerLetter", "%2)"),
        level(0, "upperRoman", "%1.", 4),
        level(0, "bullet", "o"),
    ]
    numbering = "".join(
        f'<w:abstractNum w:abstractNumId="{n}">{levels}</w:abstractNum>'
        f'<w:num w:numId="{n}"><w:abstractNumId w:val="{n}"/></w:num>'
        for n, levels in enumerate(kinds, 1)
    )
    styles = '<w:style w:styleId="Titre2"><w:name w:val="heading 2"/></w:style>'
    body = item("Orders", 2, style="Titre2") + item("Load", 1) + item("Fast", 1, 1)
    body += paragraph("A pause.") + item("Check", 1) + paragraph("Also:") + item("order_id", 3)
    assert converted(word_file(body, styles=styles, numbering=numbering)) == (
        "## IV. Orders\n\n3. Load\n   - a) Fast\n\nA pause.\n\n4. Check\n\nAlso:\n\n- order_id",
        "",
    )


def test_word_keeps_notes_boxes_fields_links_and_merged_cells():
    def cell(text, settings=""):
        return f"<w:tc><w:tcPr>{settings}</w:tcPr>{paragraph(text)}</w:tc>"

    box = f"<x:oval><w:txbxContent>{paragraph('Boxed.')}</w:txbxContent></x:oval>"
    body = f"""<w:p>{run("Up 10")}{run("6", '<w:vertAlign w:val="superscript"/>')}
      <w:r><w:footnoteReference w:id="7"/></w:r><w:fldSimple>{run(" in May ")}</w:fldSimple>
      <w:sdt><w:sdtContent><w:hyperlink r:id="hyperlink">{run("here")}</w:hyperlink></w:sdtContent>
      </w:sdt><w:r><mc:AlternateContent><mc:Choice><w:drawing>{box}</w:drawing></mc:Choice>
      <mc:Fallback><w:pict>{box}</w:pict></mc:Fallback></mc:AlternateContent></w:r></w:p>
      <w:tbl><w:tr>{cell("EU", '<w:vMerge w:val="restart"/>')}{cell("a|b")}</w:tr>
      <w:tr>{cell("", "<w:vMerge/>")}{cell("2")}</w:tr></w:tbl>"""
    notes = f'<w:footnote w:id="7">{paragraph("Net of tax.")}</w:footnote>'
    file = word_file(body, footnotes=notes, targets={"hyperlink": "https://example.org/a"})
    text, warnings = converted(file)
    assert text == (
        "Up 10^6[1] in May [here](https://example.org/a)\n\nBoxed.\n\n"
        "| EU | a\\|b |\n| --- | --- |\n| EU | 2 |\n\n[1] Net of tax."
    )
    assert "repeated in each row (1, such as “EU”)" in warnings


def test_word_says_what_it_leaves_out_and_opens_no_file(tmp_path):
    (secret := tmp_path / "secret.txt").write_text("Private.")
    image = '<w:r><w:drawing><x:docPr descr="A kiln"/><x:blip r:link="image"/></w:drawing></w:r>'
    body = f"""<w:p>{run("Fire at ")}<w:del><w:r><w:delText>900</w:delText></w:r></w:del>
      <w:ins>{run("1,200 ")}</w:ins>{run("Unseen", "<w:vanish/>")}
      {run("Styled", '<w:rStyle w:val="Quiet"/>')}{image}</w:p><w:altChunk r:id="image"/>"""
    file = word_file(
        body,
        targets={"image": secret.as_uri()},
        styles='<w:style w:styleId="Quiet"><w:rPr><w:vanish/></w:rPr></w:style>',
        comments=f"<w:comment>{paragraph('Really?')}</w:comment>",
        header=paragraph("Draft"),
    )
    text, warnings = converted(file)
    assert text == "Fire at 1,200 [Image: A kiln]"
    told = ["Tracked", "(2, such as “Unseen”)", "“Really?”", "“Draft”", "Images", "embedded files"]
    assert [words for words in told if words not in warnings] == []


@pytest.mark.parametrize(
    ("html", "markdown", "warning"),
    [
        ("<ul><li>a<li>b</ul><p>c<p>d &amp; AT&T", "- a\n- b\n\nc\n\nd & AT&T", ""),
        ("a</br>b</p>c", "a b c", ""),
        ("<ol start=4><li>a<li value=9>b<li>c</ol>", "4. a\n9. b\n10. c", ""),
        (
            "<table><tr><th>a<th>b<tr><td hidden>x<td>2</table>",
            "| a | b |\n| --- | --- |\n|  | 2 |",
            "“x”",
        ),
        ("<table><tr><td><table><tr><td>a<td>b</table></table>", "| a / b |\n| --- |", ""),
        ("<details><summary>Why</summary>Heat</details>", "Why\n\nHeat", ""),
        ("<p># of x_y is 2*3*4<p>COUNT(*)", "\\# of x_y is 2\\*3\\*4\n\nCOUNT(*)", ""),
        ("<pre>a\n  ```<br>b</pre>", "````\na\n  ```\nb\n````", ""),
        ("a<script>b</script><style>p{}</style><!-- c -->", "a", "Scripts were not run"),
        ("<style>.x{display:none}</style>a<p class=x>b", "a", "Hidden text"),
        ("<style>@media print{.x{display:none}}</style><p class=x>b", "b", ""),
        ("<style>.x{display:none}.x.on{display:block}</style><p class='x on'>b", "b", ""),
        ("<img src='data:image/png;base64,AA'><a href='file:///a'>b</a>", "b", "Images"),
        ("<nav>Home</nav>a<iframe src=b.html></iframe>", "a", "Embedded pages"),
        ("<meta charset=iso-8859-2><p>Łódź żółć".encode("iso-8859-2"), "Łódź żółć", "Łódź"),
        ("<meta charset=iso-8859-1><p>“café”".encode("cp1252"), "“café”", "café"),
        ("<meta charset=windows-1252><p>café", "café", ""),
        ("<meta charset=nonsense><p>café".encode("utf-16"), "café", ""),
    ],
)
def test_html_gives_what_its_reader_sees(html, markdown, warning):
    text, warnings = converted(html, "a.HTML")
    assert text == markdown
    assert warning in warnings if warning else not warnings


OLD = b"\xd0\xcf\x11\xe0" + bytes(60)
REFUSED = {
    "old Word file": ("a.docx", lambda: OLD),
    "is encrypted": ("a.docx", lambda: OLD + "EncryptedPackage".encode("utf-16-le")),
    "cut short": ("a.docx", lambda: word_book("Hot.")[:-30]),
    "is damaged": ("a.docx", lambda: zipped({"xl/workbook.xml": "<a/>"})),
    "that is damaged": (
        "a.docx",
        lambda: word_file("&e;", prolog='<!DOCTYPE a [<!ENTITY e "b">]>'),
    ),
    "This is a PDF": ("a.docx", lambda: b"%PDF-1.7"),
    "not a Word file": ("a.docx", lambda: b"# Markdown"),
    "no text": ("a.docx", lambda: word_file("<w:p/>")),
    "20 MB": ("a.docx", lambda: word_file(" " * 21 * MEGABYTE)),
    "300,000": ("a.docx", lambda: word_file("<w:p/>" * 300_001)),
    "30,000 paragraphs": ("a.docx", lambda: word_file("<w:p/>" * 30_001)),
    "100 levels": ("a.docx", lambda: word_file("<w:sdt>" * 200 + "</w:sdt>" * 200)),
    "levels of elements": ("a.html", lambda: b"<div>" * 200),
    "2 MB of text": ("a.html", lambda: b"<table><td rowspan=999>" + b"a" * 9999 + b"<tr>" * 999),
    "line 2 does not end": ("a.html", lambda: b"a\n<!-- b <p>c"),
    "the Raw button": ("a.html", lambda: b'<link href="https://github.githubassets.com/a"><p>b'),
}


@pytest.mark.parametrize("message", REFUSED)
def test_a_refusal_names_the_file_and_the_cause(message):
    name, make = REFUSED[message]
    with pytest.raises(InputError, match=f"{name}: .*{message}"):
        read_book(make(), name)


def test_pages_are_joined_with_nothing_added_and_share_the_limits():
    pages = [("a.md", b"One\r\n"), ("b.md", b""), ("c.docx", word_book("Two")), ("d.htm", b"<p>3")]
    assert read_pages(pages, "a.md").text == "One\n\nTwo\n\n3\n"
    with pytest.raises(InputError, match="2 MB"):
        read_pages([("a.md", b"a" * MEGABYTE)] * 3, "a.md")


def test_text_that_google_docs_crosses_out_or_raises_by_a_class_keeps_its_meaning():
    styles = "<style>.c1{color:red;text-decoration:line-through}.c2{vertical-align:super}</style>"
    body = '<p>It was <span class="c0 c1">15</span> 10<span class="c2">6</span></p>'
    assert read_book(f"{styles}{body}".encode(), "a.html").text == "It was ~~15~~ 10^6\n"
