"""Loads what each subcommand of `tmcli mine` needs from the project, and returns its rows."""
