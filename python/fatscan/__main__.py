"""`python -m fatscan` is the fatscan command."""

import os
import sys

from ._command import Error, environment, executable

if __name__ == "__main__":
    try:
        os.execve(executable(), ["fatscan", *sys.argv[1:]], environment())
    except (Error, OSError) as error:
        print(f"fatscan: {error}", file=sys.stderr)
        sys.exit(3)
