"""The subcommands of `tmcli mine`: each module that defines `command` is one."""
