"""Sections as data, and the writers that turn them into files."""
