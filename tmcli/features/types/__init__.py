"""One file for each `--type`; `tmcli.features.registry` lists them."""
