"""The parts of `tmcli cluster`, and what other commands do with its result."""
