"""Shortest routes through a graph. Links are (n, 2) node numbers."""

import heapq
import math

import numpy as np

from planecut.base.arrays import Floats, Ints, offsets_of


def shortest_route(points: Floats, links: Ints, lengths: Floats, start: int, goal: int) -> list[int] | None:
    """The links to follow, by A*. They go one way, and none is shorter than the line between its points."""
    order = np.argsort(links[:, 0], kind="stable")
    offsets = offsets_of(np.bincount(links[:, 0], minlength=len(points)))
    targets, lengths = links[order, 1], lengths[order]
    remaining = np.linalg.norm(points - points[goal], axis=1).tolist()
    travelled, arrivals, done = {start: 0.0}, {}, set()
    queue = [(0.0, start)]
    while queue and (node := heapq.heappop(queue)[1]) != goal:
        if node in done:
            continue
        done.add(node)
        first, last = offsets[node : node + 2].tolist()
        onward = zip(targets[first:last].tolist(), lengths[first:last].tolist(), strict=True)
        for link, (target, length) in enumerate(onward, first):
            total = travelled[node] + length
            if total < travelled.get(target, math.inf) and target not in done:
                travelled[target], arrivals[target] = total, link
                heapq.heappush(queue, (total + remaining[target], target))
    if goal not in travelled:
        return None
    route: list[int] = []
    node = goal
    while node != start:
        route.append(int(order[arrivals[node]]))
        node = int(links[route[-1], 0])
    return route[::-1]
