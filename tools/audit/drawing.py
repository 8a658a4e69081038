"""Where the boxes and arrows of the chain go."""

import textwrap

from evidence import Json

COLUMN, ROW, MARGIN = 146, 128, 2
NODE_HEIGHT, NODE_INSET = 30, 3
LINK_WIDTH, LINK_HEIGHT, LINK_CHARACTERS = 122, 60, 17


def _centre(column: float, row: float) -> tuple[float, float]:
    return (column + 0.5) * COLUMN, MARGIN + NODE_HEIGHT / 2 + row * ROW


def _node(node: Json) -> Json:
    first, last = node["columns"]
    x, y = _centre((first + last) / 2, node["row"])
    width = (last - first + 1) * COLUMN - 2 * NODE_INSET
    return node | {"x": x, "y": y, "width": width, "height": NODE_HEIGHT}


def _link(link: Json, start: Json, end: Json) -> Json:
    """An arrow that spans several rows has its label in the first gap."""
    if start["row"] == end["row"]:
        x, y = _centre(link["column"], start["row"])
        arrow = [(start["x"] + start["width"] / 2, y), (end["x"] - end["width"] / 2, y)]
    else:
        x, y = _centre(link["column"], start["row"] + 0.5)
        arrow = [(x, start["y"] + NODE_HEIGHT / 2), (x, end["y"] - NODE_HEIGHT / 2)]
    lines = textwrap.wrap(link["title"], LINK_CHARACTERS)
    box = {"x": x, "y": y, "width": LINK_WIDTH, "height": LINK_HEIGHT}
    return link | box | {"arrow": arrow, "lines": lines}


def lay_out(chain: Json) -> Json:
    nodes = {name: _node(node) for name, node in chain["nodes"].items()}
    links = [_link(link, *(nodes[end] for end in link["ends"])) for link in chain["links"]]
    boxes = [*nodes.values(), *links]
    return {
        "nodes": list(nodes.values()),
        "links": links,
        "width": MARGIN + max(box["x"] + box["width"] / 2 for box in boxes),
        "height": MARGIN + max(box["y"] + box["height"] / 2 for box in boxes),
    }
