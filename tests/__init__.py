"""A regular package, as a dependency installs its own `tests`, which would otherwise hide this."""
