"""`python -m playproof`."""

from playproof.cli.main import start

start()
