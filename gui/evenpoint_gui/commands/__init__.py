"""A module per command. `add_arguments(parser)` declares its options; `run(arguments)` returns what to print."""
