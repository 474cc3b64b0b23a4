"""What a year of history costs the daily run, and one new final on top of it."""
