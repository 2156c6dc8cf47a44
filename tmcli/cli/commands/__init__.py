"""One file for each subcommand. Its `command` parses, calls a stage and shows the result."""
