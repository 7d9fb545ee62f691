"""How the threads of a web process or a worker share the interpreter."""

import sys


def switch_often() -> None:
    """After each query or reply, a thread waits this long for a busy one. The default is 5 ms."""
    sys.setswitchinterval(0.0005)
