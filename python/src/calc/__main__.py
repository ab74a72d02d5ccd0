"""Makes ``python -m calc`` the calc command."""

import sys

from _calc_command import main

if __name__ == "__main__":
    sys.exit(main())
