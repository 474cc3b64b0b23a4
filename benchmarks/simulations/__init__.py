"""Seeded simulations that check the statistics against known truths."""
