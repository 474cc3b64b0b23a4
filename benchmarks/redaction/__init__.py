"""How well and how fast redaction works, on public texts."""
