"""The colours of both themes, and the style sheets that use them."""

import re
from importlib.resources import files

# Light, then dark.
_COLOURS = {
    "page": ("#f5f6f8", "#111418"),
    "card": ("#ffffff", "#1a1e24"),
    "wash": ("#f0f2f5", "#242a32"),
    "rule": ("#dfe3e8", "#333b46"),
    "ink": ("#1b2129", "#e6e9ee"),
    "soft": ("#5a6572", "#a0aab8"),
    "good": ("#17703f", "#62cf93"),
    "warn": ("#8f5600", "#efb759"),
    "bad": ("#b8301f", "#ff9180"),
    "c0": ("#2563c9", "#6ea8ff"),
    "c1": ("#dd6b14", "#ffa057"),
    "c2": ("#14926b", "#45cfa2"),
    "c3": ("#c53a7e", "#f57fb6"),
    "c4": ("#7a52c9", "#b497f5"),
    "c5": ("#b08c00", "#e3ca4a"),
    "c6": ("#1a9fbf", "#5fd6ee"),
    "c7": ("#8c5a3c", "#c99f83"),
    "c8": ("#6f9a1e", "#a6d453"),
    "c9": ("#d23b3b", "#ff7070"),
}
HUES = 10
THEMES = ("light", "dark")


def hue(number: int) -> str:
    """The class of the nth series."""
    return f"c{number % HUES}"


def page_style() -> str:
    """It follows the reader's system, and the switch in the page's head turns it round."""
    light, dark = (
        "{" + "".join(f"--{name}:{pair[n]};" for name, pair in _COLOURS.items()) + f"color-scheme:{theme}}}"
        for n, theme in enumerate(THEMES)
    )
    switched = ":root:has(#theme:checked)"
    themes = (
        f":root{light}{switched}{dark}@media screen and (prefers-color-scheme:dark){{:root{dark}{switched}{light}}}"
    )
    return themes + _sheet("page.css") + _plot_rules()


def image_style(theme: str) -> str:
    """With the colours written out, since few programs that read SVG know variables."""
    return re.sub(r"var\(--(\w+)\)", lambda found: _COLOURS[found[1]][THEMES.index(theme)], _plot_rules())


def _plot_rules() -> str:
    inks = ("rule", "soft", "good", "warn", "bad", *map(hue, range(HUES)))
    return _sheet("plots.css") + "".join(f".{name}{{color:var(--{name})}}" for name in inks)


def _sheet(name: str) -> str:
    return (files("tmcli.report") / name).read_text(encoding="utf-8")
