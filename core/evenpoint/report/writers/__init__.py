"""Writing a report, or a corpus, as a file."""
