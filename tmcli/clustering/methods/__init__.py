"""One module for each `cluster --method`. Each has a function from a `Problem` to a `Fit`."""
