"""Damaging a good file, in its bytes or in its structure."""

import copy
import gzip
import json
import tarfile

import yaml

from tests.support.packing import tarred, zipped

ODD_TEXTS = [
    *("", " ", "\n", "\0", "a\0b", "\ud800", "\x85", "\u2028", "\ufeff", "\u202e", "e\u0301"),
    *("~", "null", "no", "<<", "=", "- a", "a: b", "#", "'", '"', "\\", "```", "---", "%s", "{0}"),
    *("-1", "0", "1.10", "1e999", "nan", "inf", "0x1f", "1_0", "1,5", "²", "٣", "9" * 5000),
    *("$", "1:60", "1e308h", "2026-13-45", "..", "../x", "/x", "C:\\x", "a/" * 600, "x" * 300),
    *("pass0", "pass01", "pass²", "pass" + "9" * 30, "book_r0", "correct", "CORRECT ", "İ", "ß"),
]
ODD_VALUES = [
    *ODD_TEXTS,
    *(None, True, False, 0, -1, 2**70, 10**400, 0.5, 1e308, float("nan"), float("inf")),
    *([], {}, [[]], [None], [{}], {"": ""}, {"a": {"b": []}}, ["a", "a"], [["a", "b"]]),
]
SYNTAX = [
    *(b"&a ", b"*a", b"<<: *a\n", b"!!binary ", b"!!set ", b"!x ", b"? ", b"|\n", b">-\n", b"\t"),
    *(b"---\n", b"...\n", b"%YAML 1.2\n", b"[" * 2000, b"{" * 2000, b"- " * 2000, b'{"a":' * 2000),
    *(b'"\\0"', b'"\\ud800"', b'"\\U00110000"', b'"\\UFFFFFFFF"', b"\\u0000", b"NaN", b"1e999"),
    *(b"\xff\xfe", b"\xfe\xff", b"\xef\xbb\xbf", b"\x00", b"\r", b"\x81", b"\xff\xff\xff\xff"),
]
TAR_TYPES = [tarfile.SYMTYPE, tarfile.LNKTYPE, tarfile.FIFOTYPE, tarfile.DIRTYPE, b"S", b"x", b"L"]


def damaged_bytes(draw, data):
    data = bytearray(data)
    for _ in range(draw.choice([1, 1, 2, 4, 8])):
        start = draw.randrange(len(data) + 1)
        end = start + draw.choice([0, 1, 1, 2, 4, 8, 64])
        source = draw.randrange(len(data) + 1)
        data[start:end] = draw.choice(
            [
                b"",
                draw.randbytes(end - start),
                draw.choice([b"\0", b"\xff", b"\x7f"]) * (end - start),
                draw.choice(SYNTAX),
                data[source : source + draw.randrange(200)],
            ]
        )
    return bytes(data)


def damaged_document(draw, document):
    document = copy.deepcopy(document)
    for _ in range(draw.choice([1, 1, 2, 3])):
        if not (slots := list(_slots(document))):
            break
        holder, key = draw.choice(slots)
        other_holder, other_key = draw.choice(slots)
        match draw.randrange(5):
            case 0:
                del holder[key]
            case 1 if isinstance(holder, dict):
                holder[draw.choice([*ODD_TEXTS, str(other_key)])] = holder.pop(key)
            case 2:
                holder[key] = copy.deepcopy(other_holder[other_key])
            case 3 if isinstance(holder[key], str):
                holder[key] += draw.choice(ODD_TEXTS)
            case _:
                holder[key] = copy.deepcopy(draw.choice(ODD_VALUES))
    return document


def _slots(node):
    keys = node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ()
    for key in keys:
        yield node, key
        yield from _slots(node[key])


def damaged_yaml(draw, document):
    text = yaml.safe_dump(damaged_document(draw, document), allow_unicode=draw.random() < 0.5)
    return _saved(draw, text)


def damaged_json(draw, document):
    return _saved(draw, json.dumps(damaged_document(draw, document)))


def _saved(draw, text):
    data = text.encode(draw.choice(["utf-8"] * 8 + ["utf-16", "cp1252"]), "replace")
    return damaged_bytes(draw, data) if draw.random() < 0.4 else data


def damaged_archive(draw, files):
    files = dict(files)
    for _ in range(draw.randrange(3)):
        name, odd = draw.choice(list(files)), draw.choice(ODD_TEXTS).replace("\ud800", "")
        renamed = draw.choice([odd, f"{odd}/{name}", name + odd, f"{name}/x"])
        files[renamed.lstrip("\0") or "x"] = files.pop(name)
    if draw.random() < 0.5:
        data = zipped(files, draw.choice([0, 8, 12, 14]))
    else:
        if draw.random() < 0.3:
            files["odd.md"] = (draw.choice(TAR_TYPES), "../x")
        data = tarred(files, "w", draw.choice([tarfile.PAX_FORMAT, tarfile.GNU_FORMAT]))
        data = _with_damaged_header(draw, data)
        data = gzip.compress(data, 1, mtime=0) if draw.random() < 0.7 else data
    return damaged_bytes(draw, data) if draw.random() < 0.6 else data


def _with_damaged_header(draw, data):
    """With its checksum put right, since a reader looks no further at a header that fails it."""
    starts = [at for at in range(0, len(data), 512) if data[at + 257 : at + 262] == b"ustar"]
    start = draw.choice(starts)
    header = bytearray(data[start : start + 512])
    field = draw.choice([0, 100, 124, 136, 156, 157, 345, 386, 482])
    odd = draw.choice([b"\xff" * 12, b"\x80" * 12, b"7" * 11, b"-1\0", *TAR_TYPES, b"\xe9"])
    header[field : field + len(odd)] = odd
    header[148:156] = b" " * 8
    header[148:156] = b"%06o\0 " % sum(header)
    return data[:start] + header + data[start + 512 :]
