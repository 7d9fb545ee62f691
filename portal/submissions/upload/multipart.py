"""A multipart request's fields and files, with their folders, in bounded memory and disk."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from tempfile import SpooledTemporaryFile
from typing import IO, Any, cast

from django.core.exceptions import RequestDataTooBig, TooManyFieldsSent, TooManyFilesSent
from django.core.files.uploadhandler import FileUploadHandler
from django.http import HttpRequest, QueryDict
from django.http.multipartparser import MultiPartParser, MultiPartParserError

from judging.core.errors import InputError
from judging.core.formats.text import describe_size
from portal.submissions.upload.parse import UPLOAD_LIMITS
from portal.submissions.upload.unpack import NamedFile, check_limits, too_many_files

# A sender that is cut off sees a reset connection and no message, so an upload that is only
# somewhat too large is read to its end and thrown away.
_LONGEST_READ = 5 * UPLOAD_LIMITS.packed_bytes
_IN_MEMORY = 128 * 1024


@dataclass(frozen=True)
class Received:
    fields: QueryDict
    files: list[NamedFile]
    # Why the files cannot be used. The fields are kept, so a page can show what was typed.
    refusal: InputError | None = None
    # The last of the files that each field sent.
    by_field: dict[str, NamedFile] = field(default_factory=dict)


@contextmanager
def receive(request: HttpRequest) -> Iterator[Received]:
    """Read the request's body, which must still be unread. The files close when the block ends."""
    with ExitStack() as open_files:
        if request.content_type == "application/x-www-form-urlencoded":
            yield Received(request.POST, [])
        elif request.content_type == "multipart/form-data" and request.META.get("CONTENT_LENGTH"):
            yield _parse(request, _Collector(open_files))
        else:
            cause = "Send the files as multipart/form-data, with a Content-Length."
            yield Received(QueryDict(), [], InputError(cause))


def read_if_small(request: HttpRequest) -> QueryDict:
    """The fields of a request from someone who is not signed in, unless its files make it large."""
    length = request.META.get("CONTENT_LENGTH") or ""
    return request.POST if length.isdecimal() and int(length) <= _IN_MEMORY else QueryDict()


def _parse(request: HttpRequest, collector: "_Collector") -> Received:
    fields: QueryDict = QueryDict()
    try:
        body = cast(IO[bytes], request)
        fields, _ = _PathKeepingParser(request.META, body, [collector], "utf-8").parse()
        if collector.sizes:
            check_limits(collector.sizes, UPLOAD_LIMITS)
    except InputError as error:
        return Received(fields, [], error)
    except TooManyFilesSent:
        return Received(fields, [], too_many_files(UPLOAD_LIMITS))
    except (RequestDataTooBig, TooManyFieldsSent):
        cause = "The form's fields are too many or too long. Send each book as a file."
        return Received(fields, [], InputError(cause))
    except (MultiPartParserError, OSError):
        return Received(fields, [], InputError("The upload was incomplete. Send it again."))
    return Received(fields, collector.files, by_field=collector.by_field)


class _PathKeepingParser(MultiPartParser):
    def sanitize_file_name(self, file_name: str) -> str | None:
        """Keep the folders, which tell runs and trajectories apart. No file is written by name."""
        parts = re.split(r"[/\\]", re.sub(r"^[A-Za-z]:(?=[/\\])", "", file_name))
        return "/".join(part for part in parts if part not in ("", ".", "..")) or None


class _Collector(FileUploadHandler):
    def __init__(self, open_files: ExitStack) -> None:
        super().__init__()
        self.open_files = open_files
        self.files: list[NamedFile] = []
        self.by_field: dict[str, NamedFile] = {}
        self.sizes: list[tuple[str, int]] = []
        self.total = 0

    def handle_raw_input(self, _body: Any, _meta: Any, length: int, *_: Any, **__: Any) -> None:  # type: ignore[override]
        if length > _LONGEST_READ:
            raise InputError(
                f"The upload is {describe_size(length)}, over the limit of "
                f"{describe_size(UPLOAD_LIMITS.packed_bytes)}. Leave files out or compress them."
            )

    def new_file(self, field_name: str, file_name: str, *_: Any, **__: Any) -> None:
        spool = SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115 (the stack closes it)
        self.files.append((file_name, self.open_files.enter_context(spool)))
        self.by_field[field_name] = self.files[-1]

    def receive_data_chunk(self, raw_data: bytes, start: int) -> None:
        self.total += len(raw_data)
        if self.total <= UPLOAD_LIMITS.packed_bytes:
            self.files[-1][1].write(raw_data)

    def file_complete(self, file_size: int) -> None:
        self.sizes.append((self.files[-1][0], file_size))
