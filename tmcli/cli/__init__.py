"""The command line: parse, call one stage, render its result."""
