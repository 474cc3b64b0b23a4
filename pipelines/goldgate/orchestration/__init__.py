"""How steps and tables become Dagster assets, where those run, and the record that they leave."""
