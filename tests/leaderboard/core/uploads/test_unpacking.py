import gzip

import pytest

from judging.core.errors import InputError
from leaderboard.core.uploads.unpacking import Unpacker


def test_text_within_a_binary_file_is_read():
    [text] = Unpacker().texts(b"\x89PNG\x00\x01\xff secret words")
    assert "secret words" in text


def test_an_entrys_files_share_one_limit():
    unpacker, packed = Unpacker(limit=1000), gzip.compress(b"a" * 600)
    assert list(unpacker.texts(packed)) == ["a" * 600]
    with pytest.raises(InputError, match="unpacks to more"):
        list(unpacker.texts(packed))


def test_packing_within_packing_has_an_end():
    data = b"text"
    for _ in range(5):
        data = gzip.compress(data)
    with pytest.raises(InputError, match="nested too deeply"):
        list(Unpacker().texts(data))


@pytest.mark.parametrize(
    "data",
    [
        "a “café” key".encode() + b"\xe9",
        "a “café” key".encode("cp1252"),
        "a “café” key".encode("utf-16"),
    ],
)
def test_text_is_found_however_it_was_saved(data):
    [text] = Unpacker().texts(data)
    assert "a “café” key" in text
