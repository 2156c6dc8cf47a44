"""tmcli and its peers, timed side by side as whole processes. Run with `python -m benchmarks`."""
