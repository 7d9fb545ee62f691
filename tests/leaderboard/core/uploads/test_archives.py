import gzip
import io
import stat
import tarfile
import tracemalloc
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from judging.core.errors import InputError
from leaderboard.core.uploads.archives import ArchiveLimits, read_archive, unpack_archive
from tests.support.packing import tarred, zipped

FILES = {"a/book.md": b"one", f"a/{'long-' * 30}/café.md": b"two" * 400, "empty": b""}
both = pytest.mark.parametrize("pack", [zipped, tarred])


def read(data, **limits):
    members = read_archive(io.BytesIO(data), "up", ArchiveLimits(**limits))
    return {member.path: None if member.is_link else member.read() for member in members}


@pytest.mark.parametrize(
    "data",
    [
        zipped(FILES),
        zipped({"a/": b"", **FILES}, zipfile.ZIP_STORED),
        zipped({path.replace("/", "\\"): data for path, data in FILES.items()}),
        zipped({**FILES, "__MACOSX/a/._book.md": b"x", "a/.DS_Store": b"x"}),
        tarred(FILES),
        tarred(FILES, "w"),
        tarred(FILES, tar_format=tarfile.GNU_FORMAT),
        tarred(
            {".": (tarfile.DIRTYPE, ""), "./._a": b"x"} | {f"./{p}": d for p, d in FILES.items()}
        ),
    ],
    ids=range(8),
)
def test_every_packing_gives_the_same_members(data):
    assert read(data) == FILES


@both
def test_members_may_be_skipped(pack):
    members = read_archive(io.BytesIO(pack(FILES)), "up", ArchiveLimits())
    assert [member.path for member in members] == list(FILES)


@both
@pytest.mark.parametrize("path", ["../x.md", "a/../../x.md", "/x.md", "..\\x.md", "C:\\x.md"])
def test_no_path_leaves_the_archive(pack, path, tmp_path):
    with pytest.raises(InputError, match="leads outside"):
        unpack_archive(io.BytesIO(pack({path: b"x"})), "up", tmp_path / "out", ArchiveLimits())
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("target", ["/elsewhere", "../../elsewhere"])
def test_no_link_leaves_the_archive(target):
    link = zipfile.ZipInfo("a/book.md")
    link.external_attr = stat.S_IFLNK << 16
    for data in (
        zipped({link: target}),
        tarred({"a/book.md": (tarfile.SYMTYPE, target)}),
        tarred({"a/book.md": (tarfile.LNKTYPE, target)}),
    ):
        with pytest.raises(InputError, match=r"a/book\.md is a link that leads outside"):
            read(data)


def test_unpacking_writes_files_and_no_links(tmp_path):
    data = tarred({**FILES, "a/link": (tarfile.SYMTYPE, "../empty")})
    unpack_archive(io.BytesIO(data), "up", tmp_path, ArchiveLimits())
    files = [path for path in tmp_path.rglob("*") if not path.is_dir()]
    assert {str(path.relative_to(tmp_path)): path.read_bytes() for path in files} == FILES


@both
@pytest.mark.parametrize(
    ("limits", "cause"),
    [
        ({"members": 2}, "2 files and folders"),
        ({"unpacked_bytes": 1202}, "unpacks"),
        ({"packed_bytes": 9}, "9 bytes"),
    ],
)
def test_limits_are_exact(pack, limits, cause):
    assert read(pack(FILES), members=3, unpacked_bytes=1203) == FILES
    with pytest.raises(InputError, match=cause):
        read(pack(FILES), **limits)


def header(kind, size):
    info = tarfile.TarInfo("header")
    info.type, info.size = kind, size
    return info.tobuf(tarfile.GNU_FORMAT)


@pytest.mark.parametrize("encoding", ["utf-8", "cp437"])
@pytest.mark.parametrize("path", ["résumé.md", "ü", "Größe/año.md", "░"])
def test_zip_names_without_the_utf8_flag_are_read(encoding, path):
    name = path.encode(encoding)
    data = zipped({"top/" + "x" * len(name): b"one"}).replace(b"/" + b"x" * len(name), b"/" + name)
    assert read(data) == {f"top/{path}": b"one"}


def test_a_full_tar_may_have_extended_headers_on_every_member():
    files = {f"{'é' * 200}/{n}": b"x" for n in range(1000)}
    assert read(tarred(files)) == files


def encrypted():
    data = bytearray(zipped(FILES))
    data[data.index(b"PK\x01\x02") + 8] |= 1
    return bytes(data)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (encrypted(), "encrypted"),
        (zipped(FILES)[:-30], "damaged"),
        (zipped(FILES, zipfile.ZIP_STORED).replace(b"twotwo", b"twoTwo"), "damaged"),
        (tarred(FILES)[:-6], "damaged"),
        (tarred(FILES, "w")[:1024], "damaged"),
        (tarred(FILES, "w").replace(b"empty", b"Empty"), "damaged"),
        (header(tarfile.XHDTYPE, 0) * 2000 + tarred(FILES, "w"), "damaged"),
        (header(tarfile.REGTYPE, -512) * 2 + bytes(1024), "damaged"),
        (header(tarfile.GNUTYPE_SPARSE, 0) + bytes(1024), "sparse"),
        (gzip.compress(b"not a tar" * 99), "damaged"),
        (b"7z\xbc\xaf", "not a .zip"),
        (zipped(FILES, zipfile.ZIP_BZIP2), "compression"),
        (zipped({"a/b": b"1", "a\\b": b"2"}), "twice"),
        (tarred({"pipe": (tarfile.FIFOTYPE, "")}), "device or pipe"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_archives_are_refused_by_name(data, cause):
    with pytest.raises(InputError, match=f"^up: .*{cause}"):
        read(data)


def test_oversized_directories_and_headers_are_refused_without_being_loaded():
    header = tarfile.TarInfo("header")
    header.type, header.size = tarfile.XHDTYPE, 20_000_000
    archives = [
        zipped({f"{n:0200}": b"" for n in range(6000)}),
        gzip.compress(header.tobuf() + b"1" * header.size, 1),
    ]
    tracemalloc.start()
    for data in archives:
        with pytest.raises(InputError):
            read(data)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 500_000


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.sampled_from([zipped(FILES), tarred(FILES), tarred(FILES, "w")[:5200]]), st.data())
def test_any_damage_gives_members_or_a_refusal(packed, data):
    damaged = bytearray(packed)
    damaged[data.draw(st.integers(0, len(packed) - 1))] = data.draw(st.integers(0, 255))
    try:
        members = read(bytes(damaged))
    except InputError as error:
        assert error.problems[0].file == "up"
    else:
        assert not any(path.startswith(("/", "../")) for path in members)
