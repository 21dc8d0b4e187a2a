"""The window, the PDF and the command line."""
