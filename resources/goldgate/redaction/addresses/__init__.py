"""Postal addresses in prose."""
