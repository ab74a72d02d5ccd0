"""The calc command, which hands this process over to the calc program."""

import os
import signal
import sys
from typing import NoReturn

from calc import _binary


def main() -> NoReturn:
    """Run the program with this process's arguments and streams, and end as it does."""
    try:
        command = [_binary.path(), *sys.argv[1:]]
        if sys.platform == "win32":  # which cannot replace a process
            import subprocess

            signal.signal(signal.SIGINT, lambda *_: None)  # the program gets Ctrl-C too
            sys.exit(subprocess.call(command))
        # Python ignores these two, and the program would inherit that.
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
        os.execv(command[0], command)
    except OSError as error:
        print(f"calc: {error}", file=sys.stderr)
        sys.exit(2)


if __name__ == "__main__":
    main()
