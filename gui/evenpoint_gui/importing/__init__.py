"""The import view: how the files are read and joined, with every question as a plain choice."""
