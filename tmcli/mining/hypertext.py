"""The links between the pages of a corpus, and the words that they are written with."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from posixpath import dirname, join, normpath
from urllib.parse import unquote, urljoin, urlsplit

import numpy as np

from tmcli.arrays import Longs
from tmcli.frozen import frozen

# An anchor text that leads to more pages than this, such as "Next", describes none of them.
_MOST_TARGETS = 10
_INDEX_PAGES = ("index.html", "index.htm")


@frozen
class Hypertext:
    pages: int
    # Source, target and anchor text of each link between two different pages.
    links: list[tuple[int, int, str]]
    # Links to anything that is not among the pages.
    leaving: int

    @classmethod
    def of(
        cls, ids: Sequence[str], addresses: Sequence[str], written: Iterable[Iterable[tuple[str, str]]]
    ) -> "Hypertext":
        """From each page's id, its own path or URL, and its links as pairs of address and anchor text."""
        site, links, leaving = _Site(ids, addresses), [], 0
        for source, pairs in enumerate(written):
            for address, anchor in pairs:
                if (target := site.page(addresses[source], address)) is None:
                    leaving += 1
                elif target != source:
                    links.append((source, target, anchor))
        return cls(len(addresses), links, leaving)

    @cached_property
    def edges(self) -> Longs:
        """Two rows, of sources and targets, with each pair once."""
        keys = np.unique(np.array([source * self.pages + target for source, target, _ in self.links], np.int64))
        return np.array(np.divmod(keys, self.pages))

    @cached_property
    def anchors(self) -> list[Counter[str]]:
        """For each page, the texts that describe it, with the number of pages that use each."""
        targets: defaultdict[str, set[int]] = defaultdict(set)
        for _, target, anchor in self.links:
            targets[anchor.casefold()].add(target)
        found: list[Counter[str]] = [Counter() for _ in range(self.pages)]
        for _, target, anchor in dict.fromkeys(self.links):
            if len(targets[anchor.casefold()]) <= _MOST_TARGETS and any(map(str.isalpha, anchor)):
                found[target][anchor] += 1
        return found


class _Site:
    def __init__(self, ids: Sequence[str], addresses: Sequence[str]) -> None:
        self._exact = {id_: page for page, id_ in enumerate(ids)}
        self._pages = {_place(address) if "://" in address else address: page for page, address in enumerate(addresses)}
        self._known: dict[tuple[str, str], int | None] = {}

    def page(self, source: str, address: str) -> int | None:
        key = dirname(source), address.partition("#")[0]
        if key not in self._known:
            self._known[key] = self._resolved(source, key[1])
        # A table may list plain ids, which are relative to nothing.
        return self._exact.get(address) if self._known[key] is None else self._known[key]

    def _resolved(self, source: str, address: str) -> int | None:
        try:
            parts = urlsplit(address)
            if "://" in source or parts.netloc:
                places = [_place(urljoin(source, address))]
            elif parts.scheme or not parts.path:
                return None
            elif parts.path.startswith("/"):
                # The site's root may be any folder above the page.
                folders = source.split("/")[:-1]
                places = [join("", *folders[:depth], unquote(parts.path[1:])) for depth in range(len(folders) + 1)]
            else:
                places = [join(dirname(source), unquote(parts.path))]
        except ValueError:
            return None
        names = (normpath(join(place, name)) for place in places for name in ("", *_INDEX_PAGES))
        pages = (self._pages.get(name) for name in (*(place for place in places if "?" in place), *names))
        return next((page for page in pages if page is not None), None)


def _place(url: str) -> str:
    """Without the scheme, so that it also matches a path in a mirrored site."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return url
    return normpath(parts.netloc.lower() + unquote(parts.path)) + f"?{parts.query}" * bool(parts.query)
