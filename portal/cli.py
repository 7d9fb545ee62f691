"""`claimboard COMMAND`, which is also `python manage.py COMMAND`."""

import io
import multiprocessing
import os
import platform
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module, metadata

from judging.core.faults import BUSY, causes, name_fault
from judging.core.formats.warnings import reporting_warnings

# These open no database and make no data folder. Each module has `main(arguments) -> int`.
STANDALONE = {
    "verify": "leaderboard.core.export_format.verify_command",
    "submit": "portal.submit_client",
    "register": "portal.register_client",
    "receipt": "portal.receipt_client",
    "estate_index": "judging.core.citations.estate_command",
    "pack_sources": "portal.pack_sources",
}
# These need no database, or migrate it themselves.
UNPREPARED = {
    *("check", "collectstatic", "help", "makemigrations", "migrate", "showmigrations"),
    *("backup", "restore", "beat", "serve"),
}

USAGE = """\
usage: claimboard COMMAND [--help]

  serve             run the site and a worker on this machine
  create_user       add an account and print an API token
  import_benchmark  load claims, entries and judge records from a folder or archive
  delete_benchmark  delete a benchmark that no other team has submitted to
  import_results    build a board from tasks that were graded elsewhere
  estate_index      list the commits, paths, tables and dashboards that exist
  pack_sources      pack the code, history and documents that precision is checked against
  add_judge         set up an LLM judge
  score             score local books, with no server
  register          say what you expect of a run, before you upload it
  submit            upload books to a portal and follow their judging
  receipt           fetch a signed receipt for a submission or a registration
  calibrate         measure a judge against people's ratings
  judge_study       compare many judges on the rated cells
  export_board      write a board as files that anyone can check
  verify            recompute an export's figures, with no database
  backup, restore   copy the database and the books out, and back in
  check_data        check the books' hashes and recompute the scores
  web, worker, beat the processes of a production site

`claimboard help` lists every command, Django's own included."""


def _warn(warning: str) -> None:
    # A file's name could contain a line break or an escape code that forges a line of output.
    print("Warning:", warning if warning.isprintable() else ascii(warning), file=sys.stderr)


@contextmanager
def _naming_faults() -> Iterator[None]:
    """A full disk or a read-only folder ends a command with one sentence."""
    try:
        yield
    except Exception as error:
        if not (fault := name_fault(error)):
            raise
        files = (each.filename for each in causes(error) if isinstance(each, OSError))
        place = next(filter(None, files), "")
        advice = "Wait for it to end" if fault == BUSY else "Fix that"
        sys.exit(f"{fault}{f' ({place})' if place else ''}. {advice}, then run the command again.")


@_naming_faults()
@reporting_warnings(_warn)
def main() -> None:
    # A console that cannot show a name should not stop a command.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    command = sys.argv[1] if len(sys.argv) > 1 else "--help"
    if command in ("-h", "--help"):
        print(USAGE)
    elif command == "--version":
        print(_version())
    elif command in STANDALONE:
        sys.exit(import_module(STANDALONE[command]).main(sys.argv[2:]))
    elif sys.argv[1:] == ["web"] and platform.system() == "Darwin":
        _run_web_without_numpy()
    else:
        _run_in_django(command)


def _version() -> str:
    try:
        return f"claimboard {metadata.version('claimboard')}"
    except metadata.PackageNotFoundError:
        return "claimboard, from a checkout"


def _run_web_without_numpy() -> None:
    """On macOS, NumPy can crash in a process that was forked after NumPy was imported.

    Loading the site imports it, so this process, which forks the web processes, never loads it.
    """
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "portal.settings")
    sys.argv.append("--prepare-only")
    preparing = multiprocessing.get_context("fork").Process(target=main)
    preparing.start()
    preparing.join()
    if preparing.exitcode:
        sys.exit(1)
    import_module("portal.ops.serving.webserver").WebServer().run()


def _run_in_django(command: str) -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "portal.settings")
    import django
    from django.core.exceptions import ImproperlyConfigured
    from django.core.management import execute_from_command_line, get_commands
    from django.db import OperationalError

    from judging.core.errors import Refusal
    from portal.data_folder import prepare_database

    try:
        django.setup()
        asks_for_help = {"-h", "--help"} & set(sys.argv)
        if command in get_commands() and command not in UNPREPARED and not asks_for_help:
            prepare_database()
        execute_from_command_line(["claimboard", *sys.argv[1:]])
    except (Refusal, ImproperlyConfigured) as refusal:
        sys.exit(str(refusal))
    except OperationalError as error:
        if name_fault(error):
            raise
        cause = str(error).partition("\n")[0]
        sys.exit(f"The database did not answer ({cause}). Check DATABASE_URL.")
    except KeyboardInterrupt:
        sys.exit(130)
