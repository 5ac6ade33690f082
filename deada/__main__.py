"""`python -m deada` is the `deada` command."""

from deada.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
