"""A Word file's text, rewritten with only the elements that mammoth converts in full.

Mammoth alone would show hidden text, and drop list numbers, equations, simple fields and some
text boxes. It never sees an image or any other reference to a file.
"""

import re
from xml.etree.ElementTree import Element, SubElement

from leaderboard.core.uploads.documents.conversion import Conversion
from leaderboard.core.uploads.documents.html_tree import EQUATIONS, HIDDEN, IMAGES
from leaderboard.core.uploads.documents.word_package import DAMAGED, R, W, is_on, local_name, value
from leaderboard.core.uploads.documents.word_styles import LEVELS, Numbering, Styles, whole_number

_TRACKED = "Tracked changes were read as if they were accepted"
_OBJECTS = "Charts, diagrams and embedded files were left out"
_CONTAINERS = ("document", "body", "footnotes", "endnotes", "tbl", "tr", "tc")
_CHARACTERS = {"tab": "\t", "ptab": " ", "noBreakHyphen": "-"}
_CODE_STYLE = re.compile(r"(source|html)?code(block|char)?|htmlpreformatted|verbatimchar")
# For each part of an equation: what comes before it and after it.
_MATH = {
    **dict.fromkeys(("num", "d"), ("(", ")")),
    "den": ("/(", ")"),
    "sup": ("^(", ")"),
    "sub": ("_(", ")"),
    "rad": ("√(", ")"),
    "deg": ("[", "]"),
    "fName": ("", " "),
    "mr": ("[", "]"),
}


def text_of(element: Element) -> str:
    return "".join(each.text or "" for each in element.iter() if local_name(each) == "t")


def _made(name: str, children: list[Element], **attributes: str) -> Element:
    element = Element(W + name, {W + key: text for key, text in attributes.items()})
    element.extend(children)
    return element


def _text(text: str) -> Element:
    element = _made("t", [])
    element.text = text
    return element


class Rewriter:
    def __init__(self, styles: Styles, numbering: Numbering, conversion: Conversion) -> None:
        self.styles, self.numbering, self.conversion = styles, numbering, conversion
        self.links: dict[str, str] = {}  # of the part that is being read, by id
        self.used_links: list[str] = []
        self.notes: set[tuple[str, str]] = set()  # those that the text refers to
        self.fields: list[list[str]] = []  # the instructions of those that are open
        self.length = 0

    def grow(self, text: str) -> str:
        self.length += len(text)
        self.conversion.check_length(self.length)
        return text

    def children(self, parent: Element, depth: int) -> list[Element]:
        self.conversion.check_depth(depth)
        return [new for child in parent for new in self.rewrite(child, depth + 1)]

    def rewrite(self, element: Element, depth: int = 0) -> list[Element]:
        match name := local_name(element):
            case "t":
                return [_text(self.grow(element.text or ""))]
            case "p":
                return self.paragraph(element, depth)
            case "r":
                return self.run(element, depth)
            case "tr" if element.find(f"{W}trPr/{W}del") is not None:
                self.conversion.note(_TRACKED)
                return []
            case "trPr":  # a row may begin in a later column
                skipped = value(element, "gridBefore")
                span = _made("tcPr", [_made("gridSpan", [], val=str(whole_number(skipped)))])
                return [_made("tc", [span])] if whole_number(skipped) else []
            case "tcPr":
                merges = ((key, value(element, key)) for key in ("gridSpan", "vMerge"))
                return [_made(name, [_made(k, [], val=v) for k, v in merges if v is not None])]
            case "del" | "moveFrom" | "ins" | "moveTo":
                self.conversion.note(_TRACKED)
                return self.children(element, depth) if name in ("ins", "moveTo") else []
            case "AlternateContent":  # the same thing twice, for newer and older programs
                return self.children(element[-1], depth) if len(element) else []
            case "drawing" | "pict" | "object":
                return self.drawing(element, depth)
            case "oMath":
                self.conversion.note(EQUATIONS, text := self.equation(element, depth))
                return [_text(self.grow(text))]
            case "hyperlink" if url := self.links.get(element.get(f"{R}id", "")):
                if anchor := element.get(f"{W}anchor"):
                    url = f"{url}#{anchor}"
                self.used_links.append(self.grow(url))
                link = _made(name, self.children(element, depth))
                link.set(f"{R}id", str(len(self.used_links)))
                return [link]
            case "footnoteReference" | "endnoteReference":
                note = (name.removesuffix("Reference"), element.get(f"{W}id", "")[:20])
                if note in self.notes:  # Word never does this, and each would repeat the note
                    raise self.conversion.refuse(DAMAGED)
                self.notes.add(note)
                return [_made(name, [], id=note[1])]
            case "fldChar" | "instrText":
                return [_text(self.grow(self.field(element)))]
            case "br" | "cr":
                return [_made("br", [])]
            case "sym":
                font, code = (element.get(W + key, "")[:40] for key in ("font", "char"))
                return [_made(name, [], font=font, char=code)]
            case "altChunk" | "subDoc":
                self.conversion.note(_OBJECTS)
                return []
            case "rt":  # a reading aid above a word
                return [_text("("), *self.children(element, depth), _text(")")]
            case _ if name in _CHARACTERS:
                return [_text(_CHARACTERS[name])]
            case _ if name in _CONTAINERS:
                return [_made(name, self.children(element, depth))]
        # Settings have no text. Anything else, such as a content control, is only a wrapper.
        return [] if name.endswith(("Pr", "PrEx")) else self.children(element, depth)

    def paragraph(self, element: Element, depth: int) -> list[Element]:
        self.conversion.count(paragraphs=1)
        settings = element.find(f"{W}pPr")
        style_id = value(settings, "pStyle")
        if is_on(self.styles.setting(style_id, "rPr", "vanish")):
            for run in element.findall(f"{W}r"):
                if value(run, "rPr", "vanish") is None:
                    run.insert(0, _made("rPr", [_made("vanish", [])]))
        content = self.children(element, depth)
        if not content and value(settings, "rPr", "del") is not None:
            return []
        level = min(whole_number(self.styles.of_paragraph(settings, "numPr", "ilvl")), LEVELS - 1)
        list_id = self.styles.of_paragraph(settings, "numPr", "numId")
        if label := self.numbering.next_label(list_id, level):
            content.insert(0, _text(self.grow(f"{label} ")))
        name = self.styles.name(style_id)
        outline = whole_number(self.styles.of_paragraph(settings, "outlineLvl"), LEVELS) + 1
        if heading := re.fullmatch(r"heading([1-9])|title", name):
            outline = int(heading[1] or 1)
        style = "Code" if _CODE_STYLE.fullmatch(name) else ""
        if outline <= LEVELS:
            style = f"Heading{min(outline, 6)}"
        elif label is not None:
            style = f"{'ol' if label else 'ul'}{level}"
        chosen = [_made("pPr", [_made("pStyle", [], val=style)])] if style else []
        return [_made("p", chosen + content)]

    def run(self, element: Element, depth: int) -> list[Element]:
        if value(element, "rPr", "vanish") is None:
            is_hidden = is_on(self.styles.setting(value(element, "rPr", "rStyle"), "rPr", "vanish"))
        else:
            is_hidden = is_on(value(element, "rPr", "vanish"))
        if is_hidden:
            if text := text_of(element).strip():
                self.conversion.note(HIDDEN, text)
            return []
        content = self.children(element, depth)
        if (own := element.find(f"{W}rPr")) is None or not content:
            return content
        style_id, settings = value(own, "rStyle"), _made("rPr", [])
        for key in ("b", "i", "strike", "dstrike", "vertAlign"):
            setting = value(own, key)
            setting = self.styles.setting(style_id, "rPr", key) if setting is None else setting
            if is_on(setting):
                SubElement(settings, W + key.removeprefix("d"), {f"{W}val": setting or "1"})
        if _CODE_STYLE.fullmatch(self.styles.name(style_id)):
            SubElement(settings, f"{W}rStyle", {f"{W}val": "Code"})
        is_note = any(local_name(each).endswith("Reference") for each in content)
        return [_made("r", [settings, *content])] if len(settings) and not is_note else content

    def drawing(self, element: Element, depth: int) -> list[Element]:
        """Text boxes follow their paragraph. An image leaves its description."""
        boxes, others, waiting = [], {}, [element]
        while waiting:
            if local_name(each := waiting.pop()) == "txbxContent":
                boxes += self.children(each, depth + 1)
            else:
                others[local_name(each)] = each
                waiting += reversed(each)
        kept = [_made("pict", boxes)] if boxes else []
        if others.keys() & {"chart", "relIds", "OLEObject", "textpath", "t"}:
            self.conversion.note(_OBJECTS)
        elif others.keys() & {"blip", "imagedata"}:
            described = others.get("docPr", others.get("shape", element))
            description = " ".join(described.get("descr", described.get("alt", "")).split())
            self.conversion.note(IMAGES, description)
            kept += [_text(self.grow(f"[Image: {description}]"))] if description else []
        return kept

    def field(self, element: Element) -> str:
        """A field's result is ordinary text. This adds a link's URL and a form's answer."""
        step = element.get(f"{W}fldCharType")
        if step == "begin":
            self.fields.append([])
            if (box := element.find(f"{W}ffData/{W}checkBox")) is not None:
                key = "default" if value(box, "checked") is None else "checked"
                return "[x]" if is_on(value(box, key)) else "[ ]"
            if (menu := element.find(f"{W}ffData/{W}ddList")) is not None:
                entries = menu.findall(f"{W}listEntry")[whole_number(value(menu, "result")) :]
                return entries[0].get(f"{W}val", "") if entries else ""
        elif self.fields and step == "end":
            link = re.match(r'\s*HYPERLINK\s+"(https?://[^"]+)"', "".join(self.fields.pop()))
            return f" ({link[1]})" if link else ""
        elif self.fields:
            self.fields[-1].append(element.text or "")
        return ""

    def equation(self, element: Element, depth: int) -> str:
        self.conversion.check_depth(depth)
        if (name := local_name(element)) in ("t", "del"):
            return element.text or ""
        signs = {local_name(s): next(iter(s.attrib.values()), "") for s in element.findall("*/*")}
        before, after = _MATH.get(name, ("", ""))
        if name == "nary":
            before = signs.get("chr", "∫")
        elif name == "d":
            before, after = signs.get("begChr", before), signs.get("endChr", after)
        parts = filter(None, (self.equation(child, depth + 1) for child in element))
        text = (", " if name in ("d", "mr", "eqArr") else "").join(parts)
        return f"{before}{text}{after}" if text else ""
