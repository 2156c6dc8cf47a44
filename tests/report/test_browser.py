"""The page as headless Chromium lays it out."""

import json
import os
import shutil
import subprocess

import pytest
from lxml import html

BROWSER = shutil.which("chromium") or shutil.which("chromium-browser")
FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
    " --disable-component-update --disable-sync --dump-dom"
)
# Added to a copy of the page, which has no script of its own.
PROBE = """
const numbers = colour => colour.match(/[\\d.]+/g).map(Number);
const light = colour => numbers(colour).slice(0, 3)
    .map(v => (v /= 255) <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4)
    .reduce((sum, v, n) => sum + v * [0.2126, 0.7152, 0.0722][n], 0.05);
const behind = node => {
    const colour = getComputedStyle(node).backgroundColor;
    return numbers(colour).length == 3 ? colour : behind(node.parentElement);
};
const contrast = node => {
    const style = getComputedStyle(node);
    const [a, b] = [node instanceof SVGElement ? style.fill : style.color, behind(node)].map(light);
    return Math.max(a / b, b / a);
};
const all = selector => [...document.querySelectorAll(selector)];
const shown = () => all(".drawer").filter(node => node.checkVisibility()).map(node => "#" + node.id);
const click = node => node.dispatchEvent(new MouseEvent("click", {bubbles: true, cancelable: true}));
all("details").forEach(node => node.open = true);
const texts = all("body *:not(title)").filter(n => [...n.childNodes].some(c => c.nodeType == 3 && c.data.trim()));
const isCut = node => {
    const [own, plot] = [node, node.closest("svg")].map(one => one.getBoundingClientRect());
    return Math.max(plot.left - own.left, own.right - plot.right, plot.top - own.top, own.bottom - plot.bottom) > 2;
};
const cell = document.querySelector("svg a");
const found = {
    texts: texts.length,
    faint: texts.filter(node => contrast(node) < 4.5).map(node => node.textContent),
    cut: texts.filter(node => node.closest("svg") && isCut(node)).map(node => node.textContent),
    overflow: document.documentElement.scrollWidth - innerWidth,
    fetched: performance.getEntriesByType("resource").length,
    paper: [light(behind(document.body))],
    cell: cell.getAttribute("href"),
    drawers: [shown()],
};
click(cell);
found.drawers.push(shown());
click(document.querySelector(":target .close"));
found.drawers.push(shown());
document.querySelector("nav label").click();
found.paper.push(light(behind(document.body)));
document.body.textContent = JSON.stringify(found);
"""


@pytest.mark.skipif(not BROWSER, reason="there is no chromium on PATH")
@pytest.mark.parametrize(("theme", "width"), [("light", 1280), ("dark", 500)])
def test_it_is_legible_and_its_cells_open(whole, tmp_path, theme, width):
    source = (whole / "report.html").read_text(encoding="utf-8")
    probed = source.replace("default-src 'none';", "default-src 'none'; script-src 'unsafe-inline';")
    script = f"<script>onload = () => {{{PROBE}}}</script></body>"
    (path := tmp_path / "probed.html").write_text(probed.replace("</body>", script), encoding="utf-8")
    flags = [*FLAGS.split(), f"--user-data-dir={tmp_path / 'profile'}", f"--window-size={width},900"]
    flags += [f"--blink-settings=preferredColorScheme={int(theme == 'light')}"]
    flags += ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    dom = subprocess.run([BROWSER, *flags, path.as_uri()], capture_output=True, check=True, timeout=120).stdout
    found = json.loads(html.fromstring(dom).findtext("body"))
    assert found["texts"] > 1000 and found["faint"] == [] and found["cut"] == []
    assert found["overflow"] <= 0 and found["fetched"] == 0
    assert found["drawers"] == [[], [found["cell"]], []]
    assert [paper > 0.5 for paper in found["paper"]] == [theme == "light", theme == "dark"]
