"""The command `vtkpress`, which is also `python -m vtkpress`."""

import os
import sys
from typing import NoReturn

from ._library import PREFIX


def main() -> NoReturn:
    """Becomes the compiled command, which so gets the signals and gives the exit status."""
    program = str(PREFIX / "bin" / "vtkpress")
    try:
        os.execv(program, [program, *sys.argv[1:]])
    except OSError as error:
        print(f"vtkpress: cannot start {program}: {error.strerror}", file=sys.stderr)
        sys.exit(127)


if __name__ == "__main__":
    main()
