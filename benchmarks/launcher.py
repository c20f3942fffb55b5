"""Run one command and print its seconds and peak KiB.

A child inherits its parent's peak, so the parent must be tiny.
"""

import os
import sys
import time

quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
started = time.perf_counter()
_, status, usage = os.wait4(
    os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet), 0
)
print(time.perf_counter() - started, usage.ru_maxrss / (1024 if sys.platform == "darwin" else 1))
sys.exit(os.waitstatus_to_exitcode(status))
