"""What a table's columns hold, and which role each one has."""
