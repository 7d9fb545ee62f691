"""Storing and removing source packs, and searching a setup's sources."""

import shutil
import tempfile
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import copy
from functools import partial
from pathlib import Path
from typing import IO

from django.conf import settings
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from judging import audit, benchmarks, storage
from judging.core.errors import Conflict
from judging.core.formats.text import storable
from judging.core.source_packs.index import SourceIndex, open_index
from judging.core.source_packs.pack_file import check_pack
from judging.models import Benchmark
from judging.models.statements import PrecisionSetup, SourcePack

IN_USE = Q(is_current=True) | Q(is_scratch=True)


def store_pack(
    benchmark: Benchmark,
    file: IO[bytes],
    name: str,
    *,
    actor: audit.Actor = None,
    logged: bool = True,
) -> SourcePack:
    """Check and store a seekable file. The same sources give the same pack, even after removal."""
    summary = check_pack(file, name)
    with storage.atomic_with_files():
        benchmarks.lock(benchmark)
        alike = benchmark.source_packs.filter(digest=summary.digest).first()
        pack = alike or SourcePack(benchmark=benchmark, digest=summary.digest)
        if not _is_intact(pack):
            storage.remove(pack)
            storage.store(pack, f"sources/{uuid.uuid4().hex}", file)
            pack.name, pack.taken_down_at = storable(name), None
            pack.file_count, pack.text_bytes = summary.sources, summary.text_bytes
            pack.save()
            if logged:
                _record("sources.added", pack, actor)
    return pack


@transaction.atomic
def remove_pack(pack: SourcePack, *, actor: audit.Actor = None, logged: bool = True) -> None:
    """Delete its file. If statements were checked against it, its name and digest stay."""
    benchmarks.lock(pack.benchmark)
    if pack.setups.filter(is_current=True).exists():
        raise Conflict("These sources are in use. Choose others, or turn precision off, first.")
    if logged:
        _record("sources.removed", pack, actor)
    as_stored = copy(pack)
    if pack.setups.exists():
        pack.storage_name, pack.taken_down_at = "", timezone.now()
        pack.save()
    else:
        pack.delete()
    storage.remove(as_stored)
    forget_unused_indexes()


def index_of(setup: PrecisionSetup) -> SourceIndex:
    """The first call builds it, which can take many seconds. Call outside any transaction."""
    return opener(setup)()


def opener(setup: PrecisionSetup) -> Callable[[], SourceIndex]:
    """`index_of` as a function that any thread can call, since it does not use the database."""
    folder = _cache() / _folder_name(setup.pack_id, setup.claim_set_id)
    claims, pack = [claim.spec for claim in setup.claim_set.claims], setup.pack
    if pack is None:
        return partial(open_index, folder, claims)
    return partial(open_index, folder, claims, pack.digest, partial(fetched, pack))


def forget_unused_indexes() -> None:
    """An index has the text of its sources, so it must not outlive them."""
    if folders := list(_cache().glob("*")):
        used = PrecisionSetup.objects.filter(IN_USE).values_list("pack", "claim_set")
        names = {_folder_name(*ids) for ids in used}
        for folder in folders:
            if folder.name not in names:
                shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def fetched(pack: SourcePack) -> Iterator[IO[bytes]]:
    """Its file, checked against its hash."""
    if not _is_intact(pack):
        raise Conflict(f"The file of {pack} is missing or has changed. Upload the sources again.")
    with tempfile.TemporaryFile() as file:
        file.writelines(storage.chunks(pack.storage_name))
        file.seek(0)
        yield file


def _is_intact(pack: SourcePack) -> bool:
    try:
        return pack.is_stored and storage.stored_digest(pack.storage_name) == pack.sha256
    except FileNotFoundError:
        return False


def _cache() -> Path:
    return Path(settings.CLAIMBOARD_DATA_DIR, "source-indexes")


def _folder_name(pack_id: int | None, claim_set_id: int) -> str:
    return f"{pack_id or 0}-{claim_set_id}"


def _record(action: str, pack: SourcePack, actor: audit.Actor) -> None:
    audit.record(action, pack, benchmark=pack.benchmark, actor=actor, digest=pack.digest)
