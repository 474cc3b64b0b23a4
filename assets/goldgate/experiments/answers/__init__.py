"""Scoring a reply against its reference without a model."""
