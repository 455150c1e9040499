"""`python -m mienspot`."""

from mienspot.cli.app import main

if __name__ == "__main__":
    main()
