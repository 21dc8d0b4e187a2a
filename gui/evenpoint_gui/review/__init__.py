"""Checking documents one by one, and saving what was decided."""
