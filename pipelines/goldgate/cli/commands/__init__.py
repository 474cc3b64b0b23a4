"""One module a command. `--help` imports them all, so heavy imports go inside the command."""
