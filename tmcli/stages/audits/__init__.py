"""The checks of `tmcli audit`, each from artifacts to its findings."""
