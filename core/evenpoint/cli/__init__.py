"""The commands. Each has a module with its `OPTIONS`, and `run(files, request)`, which gives its output and status."""
