"""Find patterns in the corpus. Each subcommand prints ranked rows with example documents.

\b
tmcli mine phrases
tmcli mine duplicates --json
"""

from importlib import import_module
from pkgutil import iter_modules

from tmcli.cli import mining

_MODULES = {found.name: import_module(f"{mining.__name__}.{found.name}") for found in iter_modules(mining.__path__)}
SUBCOMMANDS = {name: module.command for name, module in _MODULES.items() if hasattr(module, "command")}
