"""The commands. Each has a module with `add_arguments(parser)` and `run(arguments)`."""
