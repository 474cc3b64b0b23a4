"""People's names: in prose (`search`), and as the whole of a value (`alone`)."""
