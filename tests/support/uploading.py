"""Uploads through the API and the submit page, with Django's test client."""

import itertools

from tests.support.factories import FACTS, book_stating

_serial = itertools.count(1)


def three_books(*codes):
    """Fresh books by file name; by default they state four, three and two of the FACTS."""
    stated = [codes or list(FACTS)[: 5 - run] for run in (1, 2, 3)]
    return {f"book_r{run}.md": book_stating(*each).encode() for run, each in enumerate(stated, 1)}


def post_files(client, url, files, fields, field="files", **options):
    """A multipart POST that keeps the folders in file names, as browsers do and Django's won't."""
    boundary = b"a-boundary-that-no-test-file-holds"
    parts = [
        (f'name="{name}"', str(value).encode())
        for name, values in fields.items()
        for value in (values if isinstance(values, list) else [values])
    ]
    pairs = files.items() if isinstance(files, dict) else files
    parts += [(f'name="{field}"; filename="{name}"', data) for name, data in pairs]
    body = b"".join(
        b"--%b\r\nContent-Disposition: form-data; %b\r\n\r\n%b\r\n"
        % (boundary, head.encode(), data)
        for head, data in parts
    )
    content_type = f"multipart/form-data; boundary={boundary.decode()}"
    return client.generic("POST", url, body + b"--%b--\r\n" % boundary, content_type, **options)


def upload(client, files=None, *, slug="pottery", **fields):
    """POST to the API; with no files, three fresh books under a fresh system name."""
    if files is None:
        files = three_books()
        fields.setdefault("system_name", f"Heron {next(_serial)}")
    return post_files(client, f"/api/v1/benchmarks/{slug}/submissions/", files, fields)
