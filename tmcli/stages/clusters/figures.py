"""The shapes of a tree and of a self-organising map, from a summary of clusters, for whatever draws them."""

from tmcli.project.manifest import Json


def dendrogram(summary: Json) -> list[Json]:
    """The nodes of the taxonomy, each before its children; none unless the method makes a tree.

    Each has `node`, `name`, `size`, `height`, `depth`, `children` (numbers of nodes), `cluster` (None above the
    leaves) and `position`: leaves stand at 0, 1, 2 … and a parent midway between its children.
    """
    if "taxonomy" not in summary:
        return []
    leaves = [
        {"node": c["cluster"], "name": c["name"], "size": c["size"], "height": 0.0, "children": []}
        for c in summary["details"]
    ]
    nodes = [{**node, "cluster": None if node["children"] else node["node"]} for node in leaves + summary["taxonomy"]]
    ordered, pending = [], [(nodes[-1], 0)]
    while pending:
        node, node["depth"] = pending.pop()
        ordered.append(node)
        pending += [(nodes[child - 1], node["depth"] + 1) for child in reversed(node["children"])]
    for position, leaf in enumerate(node for node in ordered if node["cluster"]):
        leaf["position"] = float(position)
    for parent in nodes[len(leaves) :]:
        parent["position"] = sum(nodes[child - 1]["position"] for child in parent["children"]) / 2
    if ordered[0]["children"]:
        ordered[0]["name"] = "all"
    return ordered


def map_grid(summary: Json) -> list[list[Json | None]]:
    """Rows of cells, each a cluster's details, whose first `typical` is the exemplar; no rows unless it is a map."""
    height, width = summary.get("grid", (0, 0))
    cells = {tuple(cluster.get("cell", ())): cluster for cluster in summary["details"]}
    return [[cells.get((row + 1, column + 1)) for column in range(width)] for row in range(height)]
