from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand

from leaderboard.ledger.site_keys import site_fingerprints
from portal.data_folder import SIGNING_KEY_FILE
from portal.ops.backups.restoring import restore_backup


class Command(BaseCommand):
    help = "Load a backup into an empty site, with any database and file store."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="a backup, or a folder to take the newest from")

    def handle(self, *, file: Path, **_: Any) -> None:
        if file.is_dir():
            file = max(file.glob("claimboard-*.zip"), default=file)
        manifest = restore_backup(file)
        taken = f"{manifest.taken_at:%Y-%m-%d %H:%M} UTC"
        self.stdout.write(f"Restored {manifest.summary}, from a backup made on {taken}.")
        for warning in manifest.warnings:
            self.stderr.write(f"When the backup was taken: {warning}")
        if manifest.fingerprints and manifest.fingerprints[0] not in site_fingerprints():
            self.stderr.write(
                "This site lacks the key that the old one signed with (fingerprint "
                f"{manifest.fingerprints[0]}). Before you start it, put that key in "
                f"CLAIMBOARD_SIGNING_KEY or in {settings.CLAIMBOARD_DATA_DIR / SIGNING_KEY_FILE}. "
                "If the key is lost, give people the new fingerprint."
            )
