"""Parameters are declared once; the declaration checks `--set`, and feeds the help and the reference."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

from tmcli.errors import InputError, unknown
from tmcli.frozen import frozen

Settings = dict[str, Any]
_TRUTH_VALUES = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


@frozen
class Parameter:
    kind: type
    default: Any
    help: str
    choices: tuple[str, ...] = ()
    least: float = 0
    most: float = math.inf
    # The values that --tune tries.
    grid: tuple[Any, ...] = ()

    def parse(self, key: str, text: str) -> Any:
        if self.kind is str:
            if self.choices and text not in self.choices:
                raise unknown(f"{key} called", text, self.choices)
            return text
        try:
            value = _TRUTH_VALUES[text.lower()] if self.kind is bool else self.kind(text)
            if self.least <= value <= self.most and math.isfinite(value):
                return value
        except (KeyError, ValueError):
            pass
        bounds = f"from {self.least:g}" + (f" to {self.most:g}" if self.most < math.inf else " up")
        wanted = {bool: "true or false", int: f"a whole number {bounds}"}.get(self.kind, f"a number {bounds}")
        raise InputError(f"--set {key} takes {wanted}, not {text!r}")


def parse_settings(assignments: Iterable[str], parameters: Mapping[str, Parameter], owner: str) -> Settings:
    """From `KEY=VALUE` strings. Keys may be written in any case, with - or _."""
    keys = {_plain(key): key for key in parameters}
    settings = {}
    for assignment in assignments:
        written, equals, text = assignment.partition("=")
        if not equals:
            raise InputError(f"--set takes KEY=VALUE, not {assignment!r}; {owner} has: {', '.join(parameters)}")
        if (key := keys.get(_plain(written))) is None:
            raise unknown(f"setting of {owner} called", written, parameters)
        settings[key] = parameters[key].parse(key, text.strip())
    return settings


def assignments_of(settings: Settings) -> list[str]:
    """Undoes `parse_settings`."""
    return [f"{key}={repr(v).removesuffix('.0') if isinstance(v, float) else v}" for key, v in settings.items()]


def _plain(key: str) -> str:
    return key.strip().lower().replace("-", "_")
