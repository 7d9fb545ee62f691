"""An HTML document as a tree of what its reader sees."""

import re
from collections.abc import Iterator
from html.parser import HTMLParser

from bs4 import BeautifulSoup
from bs4.element import NavigableString, Tag

from leaderboard.core.uploads.documents.conversion import Conversion

HIDDEN = "Hidden text was left out"
IMAGES = "Images were left out, except for their descriptions"
EQUATIONS = "Equations were written on one line"
_EMBEDDED = "Embedded pages, drawings and media were left out"
_LEFT_OUT = {
    **dict.fromkeys(("iframe", "frame", "object", "embed", "video", "audio", "canvas"), _EMBEDDED),
    "svg": _EMBEDDED,
    "script": "Scripts were not run, so any text that they would add is missing",
    "nav": "Navigation menus were left out",
    "template": HIDDEN,
    **dict.fromkeys(("style", "title", "xml"), ""),
}
_VOID = {
    *("area", "base", "br", "col", "embed", "frame", "hr", "img", "input", "link", "meta"),
    *("param", "source", "track", "wbr"),
}
# The Markdown converter would run the text of these together.
_AS_DIV = {
    *("address", "aside", "center", "details", "fieldset", "figure", "footer", "form", "header"),
    *("legend", "main", "option", "summary", "button", "textarea"),
}
_RENAMED = dict.fromkeys(_AS_DIV, "div") | {"strike": "del", "tt": "code", "menu": "ul"}
_BLOCKS = {"p", "div", "ul", "ol", "dl", "table", "pre", "blockquote", "hr", "section"}
# End tags are optional. A start tag closes the first elements, but never goes past the second.
_CLOSES = {
    **dict.fromkeys(
        (*_BLOCKS, *(f"h{level}" for level in range(1, 7))), ({"p"}, {"td", "th", "li", "button"})
    ),
    "li": ({"li"}, {"ul", "ol", "menu"}),
    **dict.fromkeys(("dt", "dd"), ({"dt", "dd"}, {"dl"})),
    **dict.fromkeys(("td", "th"), ({"td", "th"}, {"table"})),
    "tr": ({"tr", "td", "th", "caption"}, {"table"}),
    **dict.fromkeys(("tbody", "tfoot"), ({"thead", "tbody", "tr", "caption"}, {"table"})),
    "option": ({"option"}, {"select"}),
    "a": ({"a"}, {"td", "th"}),
}
_HIDES = re.compile(r"(?<![\w-])(display\s*:\s*none|visibility\s*:\s*hidden)", re.IGNORECASE)
# Google Docs has no tags for these, only a `span` with a class.
_STYLED_AS = {
    "del": re.compile(r"line-through", re.IGNORECASE),
    "sup": re.compile(r"vertical-align\s*:\s*super", re.IGNORECASE),
    "sub": re.compile(r"vertical-align\s*:\s*sub", re.IGNORECASE),
}


def visible_tree(html: str, conversion: Conversion) -> BeautifulSoup:
    builder = _Builder(conversion)
    try:
        builder.feed(f"{html}\n<br>")
        is_whole = not builder.rawdata
    except AssertionError:  # how the parser refuses a malformed declaration
        is_whole = False
    # The parser is never closed: on an unfinished tag, that takes quadratic time.
    if not is_whole:
        raise conversion.refuse(
            f"This HTML is damaged or was cut short: a tag or comment at line "
            f"{builder.getpos()[0]:,} does not end. Save or export it again."
        )
    rules = list(_rules(builder.styles))
    tags = {
        selector.strip(): tag
        for selectors, body, is_general in rules
        if is_general and (tag := _styled_as(body))
        for selector in selectors.split(",")
    }
    _prune(builder.soup, _hiding_selectors(rules), tags, conversion)
    return builder.soup


class _Builder(HTMLParser):
    """Beautiful Soup's own builder nests elements whose end tags are left out, and has no limit."""

    def __init__(self, conversion: Conversion) -> None:
        super().__init__()
        self.conversion = conversion
        self.soup = BeautifulSoup("", "html.parser")
        self.open: list[tuple[str, Tag]] = [("", self.soup)]
        self.text: list[str] = []
        self.styles: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._add_text()
        if tag in _CLOSES:
            closed, limits = _CLOSES[tag]
            for depth in reversed(range(len(self.open))):
                if self.open[depth][0] in limits:
                    break
                if self.open[depth][0] in closed:
                    del self.open[depth:]
        # The converter looks up a method by the tag's name, so odd names must not reach it.
        name = _RENAMED.get(tag, tag) if re.fullmatch(r"[a-z-]{1,20}|h[1-6]", tag) else "span"
        element = Tag(name="span" if name in ("soup", "list") else name)
        element.attrs.update({key: value or "" for key, value in attrs})
        self.open[-1][1].append(element)
        if tag not in _VOID:
            self.open.append((tag, element))
            self.conversion.check_depth(len(self.open))

    def handle_endtag(self, tag: str) -> None:
        self._add_text()
        if tag in ("br", "p") and all(name != tag for name, _ in self.open):
            self.text.append(" ")  # browsers break the line even at a stray one
        for depth in reversed(range(len(self.open))):
            if self.open[depth][0] == tag:
                del self.open[depth:]
                return
            if self.open[depth][0] == "table":
                return

    def handle_data(self, data: str) -> None:
        (self.styles if self.open[-1][0] == "style" else self.text).append(data)

    def _add_text(self) -> None:
        if self.text:
            self.open[-1][1].append(NavigableString("".join(self.text)))
            self.text.clear()


def _rules(styles: list[str]) -> Iterator[tuple[str, str, bool]]:
    """Each rule's selectors, its body, and whether it is general, not for print or phones."""
    depth = 0
    for rule in re.sub(r"/\*.*?(\*/|\Z)", "", "".join(styles), flags=re.DOTALL).split("}"):
        *outer, body = rule.split("{")
        depth += len(outer)
        if outer:
            yield outer[-1], body, depth == 1
        depth = max(depth - 1, 0)


def _styled_as(style: str) -> str:
    return next((tag for tag, form in _STYLED_AS.items() if form.search(style)), "")


def _hiding_selectors(rules: list[tuple[str, str, bool]]) -> set[str]:
    """Each `.class` and `#id` that the page's own styles hide, and no other rule may show."""
    hiding: set[str] = set()
    showing: set[str] = set()
    for selectors, body, is_general in rules:
        if not _HIDES.search(body) and re.search("display|visibility", body):
            showing.update(re.findall(r"[.#][\w-]+", selectors))
        elif is_general and _HIDES.search(body):
            hiding.update(selector.strip() for selector in selectors.split(","))
    return hiding - showing


def _prune(parent: Tag, hiding: set[str], tags: dict[str, str], conversion: Conversion) -> None:
    """Empty what is not shown. Removing a child would search its parent's list each time."""
    for element in parent.children:
        if not isinstance(element, Tag):
            continue
        classes, style = str(element.get("class", "")).split(), str(element.get("style", ""))
        names = {element.name, f"#{element.get('id')}", *(f".{name}" for name in classes)}
        is_hidden = element.has_attr("hidden") or _HIDES.search(style) or names & hiding
        if element.name in _LEFT_OUT or is_hidden:
            change = _LEFT_OUT.get(element.name, HIDDEN)
            text = "" if element.name == "script" else element.get_text(" ").strip()
            if change and (text or (change != HIDDEN and element.name != "svg")):
                conversion.note(change, text)
            element.clear()
            if element.name not in ("td", "th"):  # the other cells must stay in their columns
                element.name = "span"
            continue
        styled = _styled_as(style) or min(
            (tags[name] for name in names if name in tags), default=""
        )
        if element.name == "span" and styled:
            element.name = styled
        elif element.name == "math":
            source = element.find("annotation") or element
            element.string = str(element.get("alttext") or source.get_text(" "))
            conversion.note(EQUATIONS, element.get_text())
        elif {"checkbox-on", "checkbox-off"} & set(classes):  # a to-do in Notion
            element.name = "span"
            element.insert(0, "[x] " if "checkbox-on" in classes else "[ ] ")
        _prune(element, hiding, tags, conversion)
