"""Graphs: components, PageRank, hubs and authorities, and GraphML."""

from collections.abc import Mapping, Sequence
from dataclasses import field
from typing import IO, Any

import numpy as np

from tmcli.arrays import Array, Doubles, Longs
from tmcli.escaping import inert
from tmcli.frozen import frozen

DAMPING = 0.85
_ROUNDS, _SETTLED = 300, 1e-11
_GRAPHML_TYPES = {int: "long", float: "double", str: "string"}


def components(count: int, first: Longs, second: Longs) -> Longs:
    """For each node of a graph, the lowest one that its edges lead to."""
    roots = np.arange(count)
    while (apart := roots[first] != roots[second]).any():
        first, second = roots[first[apart]], roots[second[apart]]
        np.minimum.at(roots, np.maximum(first, second), np.minimum(first, second))
        while ((above := roots[roots]) != roots).any():
            roots = above
    return roots


def pagerank(sources: Longs, targets: Longs, nodes: int) -> Doubles:
    """Sums to 1. A page without links shares its rank among all."""
    shares, ranks = 1 / np.bincount(sources, minlength=nodes)[sources], np.full(nodes, 1 / nodes)
    for _ in range(_ROUNDS):
        passed = DAMPING * np.bincount(targets, ranks[sources] * shares, nodes)
        before, ranks = ranks, passed + (1 - passed.sum()) / nodes
        if np.abs(ranks - before).sum() < _SETTLED:
            break
    return ranks


def hubs_and_authorities(sources: Longs, targets: Longs, nodes: int) -> tuple[Doubles, Doubles]:
    """Kleinberg's HITS. Each sums to 1."""

    def gathered(at: Longs, values: Array) -> Doubles:
        sums = np.bincount(at, values, nodes)
        return np.asarray(sums / (sums.sum() or 1), np.float64)

    hubs = authorities = np.full(nodes, 1 / nodes)
    for _ in range(_ROUNDS):
        authorities = gathered(targets, hubs[sources])
        before, hubs = hubs, gathered(sources, authorities[targets])
        if np.abs(hubs - before).sum() < _SETTLED:
            break
    return hubs, authorities


@frozen
class Graph:
    """Attributes are columns of numbers or strings, with a value for each node or each edge."""

    nodes: Mapping[str, Sequence[Any]]
    edges: Sequence[Sequence[int]]
    is_directed: bool
    edge_attributes: Mapping[str, Sequence[Any]] = field(default_factory=dict)

    def write_graphml(self, file: IO[bytes]) -> None:
        from xml.etree import ElementTree as Xml

        root = Xml.Element("graphml", xmlns="http://graphml.graphdrawing.org/xmlns")
        attributes = {"node": self.nodes, "edge": self.edge_attributes}
        for kind, columns in attributes.items():
            for name, values in columns.items():
                declared = {"attr.name": name, "attr.type": _GRAPHML_TYPES[type(values[0]) if values else str]}
                Xml.SubElement(root, "key", {"id": f"{kind}_{name}", "for": kind, **declared})
        graph = Xml.SubElement(root, "graph", edgedefault="directed" if self.is_directed else "undirected")
        nodes = [{"id": f"n{number}"} for number in range(len(self.nodes["label"]))]
        edges = [{"source": f"n{source}", "target": f"n{target}"} for source, target in self.edges]
        for kind, identities in ("node", nodes), ("edge", edges):
            for number, identity in enumerate(identities):
                element = Xml.SubElement(graph, kind, identity)
                for name, values in attributes[kind].items():
                    # XML has no way to hold a control character, nor these two.
                    text = inert(str(values[number])).replace("\ufffe", "").replace("\uffff", "")
                    Xml.SubElement(element, "data", key=f"{kind}_{name}").text = text
        Xml.indent(root)
        Xml.ElementTree(root).write(file, "utf-8", xml_declaration=True)
