"""Rendered Markdown, kept in each process so that a view does not parse it again.

The key is a hash of the very text that the viewer may read, after masking. So nothing here can
be reached once a book is taken down, withheld or masked differently, and nothing is on disk.
"""

import json
import zlib
from hashlib import sha256

from django.conf import settings
from django.core.cache.backends.locmem import LocMemCache

from leaderboard.core.markdown.rendering import Piece, lay_out

_stored = LocMemCache("layouts", {"TIMEOUT": None, "OPTIONS": {"MAX_ENTRIES": 200}})


def layout_of(text: str) -> list[Piece] | None:
    """None if the text is over its budget."""
    steps = settings.CLAIMBOARD_RENDER_STEPS_PER_KB
    key = f"{steps}:{sha256(text.encode(errors='surrogatepass')).hexdigest()}"
    packed = _stored.get_or_set(
        key, lambda: zlib.compress(json.dumps(lay_out(text, steps)).encode(), 1)
    )
    pieces: list[Piece] | None = json.loads(zlib.decompress(packed or b""))
    return pieces
