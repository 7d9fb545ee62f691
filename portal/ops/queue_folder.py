"""Celery's filesystem transport, made safe against `kill -9` and busy machines.

The standard one writes each file in place. A worker that reads it too early, or after its writer
was killed, finds it empty and dies.
"""

import json
import uuid
from contextlib import suppress
from pathlib import Path
from queue import Empty
from typing import Any

from kombu.transport import filesystem, virtual

from judging.core.digests import digest_json


class Channel(filesystem.Channel):
    # With one queue and no broadcasts, the routing table need not be a file.
    supports_fanout = False
    get_table = virtual.Channel.get_table

    def _put(self, queue: str, message: dict[str, Any], **_: Any) -> None:  # type: ignore[override]
        # A task only wakes a worker, so an identical waiting task can be replaced.
        name = digest_json([message["headers"].get("task"), message["body"]])
        partial = Path(self.data_folder_out) / f"{uuid.uuid4()}.partial"
        try:
            partial.write_text(json.dumps(message))
            partial.replace(partial.with_name(f"{name}.{queue}.msg"))
        finally:
            partial.unlink(missing_ok=True)  # a full disk would leave one for every sweep

    def _get(self, queue: str, timeout: float | None = None) -> Any:
        for path in sorted(Path(self.data_folder_in).glob(f"*.{queue}.msg"), key=_written_at):
            # Another worker may be quicker, and a power cut may have left the file unreadable.
            with suppress(FileNotFoundError, ValueError):
                taken = path.replace(path.with_name(f"{uuid.uuid4()}.taken"))
                data = taken.read_bytes()
                taken.unlink()
                return json.loads(data)
        raise Empty


def _written_at(path: Path) -> int:
    try:
        return path.stat().st_mtime_ns
    except FileNotFoundError:
        return 0


class Transport(filesystem.Transport):
    Channel = Channel
