"""Which nodes of a piece can be pinned as its second, in a grammar of treewidth 2."""

from core.grammar.parsing.host import Host


def partners(host: Host, interior: int, pinned: int) -> int:
    """The nodes that could be joined to ``pinned``, a piece's only boundary node, without a K4 minor.

    Within a block, these are the nodes in series with it. Any of them may lead on to a further block.
    """
    neighbours = host.neighbours
    found = 0
    pieces: list[tuple[int, int, int | None]] = [(interior, pinned, None)]
    while pieces:
        interior, near, far = pieces.pop()
        if far is None:
            first = (neighbours[near] & interior).bit_length() - 1
            cuts, stretches = [near, first], [interior ^ 1 << first]
        elif series := host.series(interior, near, far):
            cuts, stretches = series
        else:
            return 0
        for part in host.components(stretches[0], neighbours[cuts[1]] & stretches[0]):
            pieces.append((part, near, cuts[1]) if neighbours[near] & part else (part, cuts[1], None))
        found |= 1 << cuts[1]
        for start, end, stretch in zip(cuts[1:], cuts[2:], stretches[1:], strict=False):
            found |= 1 << start
            parts = host.components(stretch, neighbours[start] & stretch)
            pieces += [(part, start, None) for part in parts if not neighbours[end] & part]
    return found
