"""`python -m goldgate.cli` is the `goldgate` command."""

from goldgate.cli import main

main(prog_name="goldgate")
