"""Run `claimboard ARGUMENTS`, then print its seconds and peak memory as a last line of JSON.

Starting Python and Django is left out of the time: it would flatter any ratio.
"""

import json
import os
import re
import sys
import time
from importlib import import_module
from pathlib import Path


def prepare(command):
    if command == "verify":
        main = import_module("leaderboard.core.export_format.verify_command").main
        return lambda: main(sys.argv[2:])
    os.environ["DJANGO_SETTINGS_MODULE"] = "portal.settings"
    import django
    from django.core.management import call_command, load_command_class

    django.setup()
    loaded = load_command_class("leaderboard", command)
    return lambda: call_command(loaded, *sys.argv[2:])


run = prepare(sys.argv[1])
started, cpu_started = time.perf_counter(), time.process_time()
status = run()
seconds, cpu = time.perf_counter() - started, time.process_time() - cpu_started
# Unlike getrusage, this peak is not inherited from the process that started this one.
peak_kb = int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1])
print(json.dumps({"seconds": seconds, "cpu": cpu, "megabytes": peak_kb / 1024}))
sys.exit(status or 0)
