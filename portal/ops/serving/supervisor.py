"""Starting, restarting and stopping the processes behind `serve`."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import portal
from judging.core.errors import Refusal

# A process that exits sooner than this is misconfigured, so it is not restarted.
SETTLED_SECONDS = 15
# After this a stopping process is killed. Its leases expire, so no work is lost.
GRACE_SECONDS = 8


class Child:
    """A Python module, run in a process group of its own so that Ctrl-C reaches only `serve`."""

    def __init__(self, name: str, arguments: Sequence[str], *, keep_fds: Sequence[int] = ()):
        self.name, self.arguments, self.keep_fds = name, arguments, keep_fds
        self._start()

    def _start(self) -> None:
        # A checkout is not installed, and need not be the working directory.
        path = [str(Path(portal.__file__).parent.parent), os.environ.get("PYTHONPATH", "")]
        self.started = time.monotonic()
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "portal.ops.serving.child", *self.arguments],
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, path))},
            stdin=subprocess.PIPE,
            pass_fds=self.keep_fds,
            process_group=0,
        )

    def keep_alive(self) -> None:
        if self.process.poll() is None:
            return
        self._kill_group()
        if time.monotonic() - self.started < SETTLED_SECONDS:
            raise Refusal(f"The {self.name} failed to start. Its error message is above.")
        print(f"The {self.name} stopped. Starting it again.", file=sys.stderr, flush=True)
        self._start()

    def finish(self, deadline: float) -> None:
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(max(0, deadline - time.monotonic()))
        self._kill_group()

    def _kill_group(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.communicate()


def stop(children: Sequence[Child]) -> None:
    for child in children:
        child.process.terminate()
    deadline = time.monotonic() + GRACE_SECONDS
    for child in children:
        child.finish(deadline)
