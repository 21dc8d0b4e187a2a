"""Files in, tables out: a file per format."""
