"""Runs `python -m MODULE ...` for `serve`, and dies with it, even after a `kill -9`."""

import os
import runpy
import signal
import sys
import threading


def _die_with_parent() -> None:
    # Only the parent holds the other end of this pipe, so the read ends when the parent does.
    os.read(sys.stdin.fileno(), 1)
    os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    threading.Thread(target=_die_with_parent, daemon=True).start()
    del sys.argv[0]
    runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
