"""Finds the calc program, which does all the calculating."""

import os


def path() -> str:
    """Return the program that $CALC_BINARY names, or else the one inside this package.

    Raises:
        FileNotFoundError: There is no such program.
    """
    if chosen := os.environ.get("CALC_BINARY"):
        if not os.path.isfile(chosen):
            raise FileNotFoundError(f"CALC_BINARY is {chosen}, which is not a file")
        return os.path.abspath(chosen)
    name = "calc.exe" if os.name == "nt" else "calc"
    packaged = os.path.join(os.path.dirname(os.path.abspath(__file__)), "bin", name)
    if not os.path.isfile(packaged):
        raise FileNotFoundError(
            f"the calc program is not at {packaged}; install a wheel, or run "
            "'pip install ./python' in a clone, or set CALC_BINARY to the program's path"
        )
    return packaged
