"""A file for each format; `tmcli.readers.registry` says what each must define."""
