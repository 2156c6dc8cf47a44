"""From the shares of votes that trees, neighbours and rules give, to scores."""

import numpy as np

from tmcli.arrays import Array, Floats

# No class is ruled out for want of a vote.
FLOOR = 0.005
# `log` suits more than two exclusive classes; `logit` two, or several labels; `none` log-odds and numbers.
LINKS = ("log", "logit", "none")


def link_for(task: str) -> str:
    return {"multi-class": "log", "regression": "none"}.get(task, "logit")


def linked(shares: Array, link: str) -> Floats:
    if link == "none":
        return shares.astype(np.float32, copy=False)
    shares = shares.clip(0, 1).astype(np.float32)
    scores = np.log(shares + np.float32(FLOOR))
    return scores if link == "log" else scores - np.log(1 - shares + np.float32(FLOOR))


def checked_link(link: str) -> str:
    if link not in LINKS:
        raise ValueError(f"it has an unknown link, {link!r}")
    return link
