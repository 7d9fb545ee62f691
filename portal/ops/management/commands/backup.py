from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand
from django.utils import timezone

from judging.core.errors import Refusal
from portal.data_folder import prepare_database
from portal.ops.backups import schema
from portal.ops.backups.writing import write_backup
from portal.ops.empty_site import EMPTY_WARNING, is_empty


class Command(BaseCommand):
    help = "Copy the database and the books into one file. The site can keep running."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="a new file, or a folder to put a dated one in")

    def handle(self, *, file: Path, **_: Any) -> None:
        if not schema.applied():
            prepare_database()
        if file.is_dir():
            file /= f"claimboard-{timezone.now():%Y%m%d-%H%M%S}.zip"
        manifest = write_backup(file)
        self.stdout.write(f"Wrote {manifest.summary} to {file}.")
        if is_empty():
            self.stderr.write(EMPTY_WARNING)
        if manifest.fingerprints:
            self.stdout.write("The signing key is not in it. Keep a copy of that separately.")
        if manifest.warnings:
            raise Refusal("\n".join([*manifest.warnings, "Everything else was backed up."]))
