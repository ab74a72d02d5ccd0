"""The calc command, which hands this process over to the program in the package.

It is outside the package, since importing that takes longer than most commands do.
"""

import os
import sys


def main() -> int:
    """Run the program with this process's arguments and streams, and end as it does."""
    program = os.path.join(os.path.dirname(__file__), "calc", "bin", "calc")
    try:
        if sys.platform != "win32":
            os.execv(program, [program, *sys.argv[1:]])
        else:  # which cannot replace a process
            import signal
            import subprocess

            signal.signal(signal.SIGINT, lambda *_: None)  # the program gets Ctrl-C too
            return subprocess.call([program + ".exe", *sys.argv[1:]])
    except OSError as error:
        print(f"calc: cannot run {program}: {error.strerror}", file=sys.stderr)
        return 2
