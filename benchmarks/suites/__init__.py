"""The suites: every module of this package.

A suite is a module with `CORPORA`, the names of the corpora it runs on, and `plan(corpus, scratch) -> Race`.
The folder `scratch` lasts for the whole race, for prepared inputs and shared projects.
"""

from importlib import import_module
from pkgutil import iter_modules

SUITES = {
    module.name.replace("_", "-"): import_module(f"{__name__}.{module.name}") for module in iter_modules(__path__)
}
