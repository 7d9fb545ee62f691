"""What a reader gets from a public page."""

import json
import re
from html import unescape

from django.utils.html import strip_tags


def text_of(markup):
    visible = re.sub(r"<(script|svg).*?</\1>", "", markup, flags=re.DOTALL)
    return " ".join(
        unescape(
            strip_tags(
                visible.replace("<t", " <t").replace("<d", " <d").replace("<small", " <small")
            )
        ).split()
    )


def read(client, url, **query):
    response = client.get(url, query)
    assert response.status_code == 200, url
    return text_of(response.text)


def listed(client, url="/b/pottery/", **query):
    """The systems on a page of the board, from the top."""
    return re.findall(r'class="system"><a [^>]*>([^<]*)', client.get(url, query).text)


def figures_of(response):
    found = re.findall(r'<script type="application/json">(.*?)</script>', response.text)
    return [json.loads(figure) for figure in found]
