"""A module per file format, each of which gives a `Table`."""
