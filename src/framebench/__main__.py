"""`python -m framebench`."""

import sys

from framebench.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
