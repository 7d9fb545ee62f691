"""The Markdown that takes the most work for its size. Each unit is repeated to fill a book."""

_HOST = "".join(chr(0x4E00 + n) for n in range(60))

COSTLY_UNITS = {
    "open brackets": "[" * 4800 + "\n\n",
    "nested brackets": "[" * 20 + "a" + "]" * 20 + "\n\n",
    "open links": "[a](" * 1200 + "\n\n",
    "long open links": ("[](" + "a" * 150) * 32 + "\n\n",
    "link titles": '[](a "' + '\\"' * 2000 + "\n\n",
    "links": "[a](http://a)" * 300 + "\n\n",
    "links with long hosts": f"<http://{_HOST}.{_HOST}.{_HOST}>\n\n",
    "encoded links": "<http://xn--" + "a" * 50 + "/" + "%e4%b8%80" * 400 + ">\n\n",
    "images": "![" * 2400 + "\n\n",
    "references": "[a]: b\n[a][a] [a]\n",
    "stars": "a" + "*" * 4800 + "a\n\n",
    "emphasis": "*a*_b_" * 800 + "\n\n",
    "nested emphasis": "*a **b " * 300 + "b** a* " * 300 + "\n\n",
    "strikethrough": "~~a" * 1600 + "\n\n",
    "entities": "&amp;&#1;&a" * 400 + "\n\n",
    "escapes": "\\*" * 2400 + "\n\n",
    "punctuation": "!:" * 2400 + "\n\n",
    "quoted punctuation": "> " + "!:" * 50 + "\n",
    "backticks": "".join("`" * n + "a" for n in range(1, 95)) + "\n\n",
    "code spans": "`a` " * 1200 + "\n\n",
    "angle brackets": "<" * 4800 + "\n\n",
    "empty lines": "\n",
    "short lines": "a\n",
    "indented lines": "a\n" + "    a\n" * 700 + "\n",
    "paragraphs": "a\n\n",
    "headings": "#\n",
    "fences": "```\n",
    "nested quotes": (">" * 23 + "a\n") * 150 + "\n",
    "empty nested quotes": (">" * 23 + "\n") * 2000 + "\n",
    "spaced nested quotes": ("> " * 23 + " " * 50 + "\n") * 500 + "\n",
    "list items": "-\n",
    "nested lists": "- " * 11 + "a\n",
    "lists like rules": "- " * 11 + " " * 3 + "\t" * 2000 + "a\n",
    "empty lines in lists": "- " * 11 + "a" + "\n" * 2000,
    "empty table cells": "|a" * 250 + "\n" + "|-" * 250 + "\n" + "b\n" * 250 + "\n",
    "a wide table": "|a" * 12_000 + "\n" + "|-" * 12_000 + "\n\n",
    "surplus table cells": "|a\n|-\n" + "|" * 4000 + "\n\n",
    "table rules": "a|\n" + "|-" * 2000 + "\n",
}


def filled(unit, size):
    return (unit * (size // len(unit) + 1))[:size]
