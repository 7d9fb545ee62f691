"""`claimboard estate_index`, which opens no database."""

import argparse
import json
import sys
from pathlib import Path
from typing import Any

from judging.core.citations.estate import merged_estate, read_estate, read_repository
from judging.core.errors import InputError


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="claimboard estate_index",
        description="List the commits, paths, tables and dashboards that exist, as JSON. "
        "Upload the result with a benchmark's claims to get each book's citation precision.",
    )
    several: dict[str, Any] = {"type": Path, "action": "extend", "nargs": "+", "default": []}
    parser.add_argument(
        "--repo", metavar="FOLDER", help="a git repository, with its whole history", **several
    )
    parser.add_argument(
        "--list",
        metavar="FILE",
        help="one table name per line; start other lines with “dashboard:”, “path:” or “commit:”",
        **several,
    )
    parser.add_argument("--output", type=Path, metavar="FILE", help="default: standard output")
    options = parser.parse_args(arguments)
    if not (options.repo or options.list):
        parser.error("give --repo, --list or both")
    try:
        listed = [read_estate(path.read_bytes(), str(path)) for path in options.list]
        estate = merged_estate(*map(read_repository, options.repo), *listed)
        text = json.dumps(estate, indent=1) + "\n"
        if options.output:
            options.output.write_text(text, encoding="utf-8")
        else:
            sys.stdout.write(text)
    except InputError as error:
        print(error, file=sys.stderr)
        return 1
    except OSError as error:
        print(f"{error.filename}: {error.strerror}.", file=sys.stderr)
        return 1
    print(", ".join(f"{kind}: {len(names):,}" for kind, names in estate.items()), file=sys.stderr)
    return 0
