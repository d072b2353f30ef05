"""Why a graph has no probability."""

from __future__ import annotations

import math
from collections import Counter
from dataclasses import dataclass
from difflib import get_close_matches

from core.grammar.explain.counts import format_count
from core.grammar.explain.pieces import largest_pieces
from core.grammar.explain.separability import Separability, Separator, cut_at, separability
from core.grammar.forest import Forest
from core.grammar.forest.occurrences import Occurrence
from core.grammar.observations import as_parsed
from core.grammar.rules import Grammar
from core.graphs.hypergraph import PLAIN_EDGE, Hypergraph
from core.numbers import plural

_MOST_NAMED = 6
_MANY_SUBSETS = 500


@dataclass(frozen=True)
class Impossible:
    """``pieces`` lie side by side, largest first. Unless ``exhaustive``, there may be larger ones.

    ``unknown_edges`` have labels that no rule makes, and are among ``left_edges``, which are in no piece.
    ``left_nodes`` are the nodes that no piece touches. ``sentences`` say all this in words.
    """

    unknown_edges: tuple[int, ...]
    pieces: tuple[Occurrence, ...]
    left_nodes: tuple[int, ...]
    left_edges: tuple[int, ...]
    exhaustive: bool
    sentences: tuple[str, ...]


@dataclass(frozen=True)
class TooHard:
    """``cut`` is the worst place found. ``separability`` is for k = the most nodes that a nonterminal has."""

    cut: Separator
    separability: Separability
    sentences: tuple[str, ...]


def why_not(forest: Forest, index: int, graph: Hypergraph) -> Impossible | TooHard:
    """Explain ``graph``, which is at ``index`` in the forest and has no probability."""
    graph = as_parsed(forest.grammar, graph)
    if forest.log_probabilities()[index] > -math.inf:  # The rules make it, but its size or a number is wrong.
        sentence = f"The rules can make this graph, but {forest.scores()[index].reason}."
        return Impossible((), (), (), (), True, (sentence,))
    failure = forest.failures.get(index)
    if failure and failure.status == "too_hard":
        obstacle = forest.obstacles.get(index)
        return _too_hard(forest.grammar, graph, obstacle.nodes if obstacle else (), bool(forest.found[index]))
    grammar = forest.grammar.rules_alone
    known = grammar.terminals
    unknown = tuple(at for at, (label, nodes) in enumerate(graph.edges) if (label, len(nodes)) not in known)
    pieces, exhaustive = largest_pieces(grammar, graph)
    covered = sum(piece.edge_mask for piece in pieces)
    touched = {node for piece in pieces for node in (*piece.external, *piece.nodes)}
    left_edges = tuple(edge for edge in range(len(graph.edges)) if not covered >> edge & 1)
    left_nodes = tuple(node for node in range(graph.node_count) if node not in touched)
    sentences = _about_labels(graph, unknown, known) + _about_pieces(
        grammar, graph, pieces, left_nodes, left_edges
    )
    if not failure:
        sentences.insert(0, "The rules can make this graph, but every derivation uses one whose weight is 0.")
    if not exhaustive:
        sentences.append("There were too many pieces to try them all, so a larger one may exist.")
    return Impossible(unknown, tuple(pieces), left_nodes, left_edges, exhaustive, tuple(sentences))


def describe_part(graph: Hypergraph, nodes: int, edges: tuple[int, ...] | list[int]) -> str:
    """For example "3 edges, 2 nodes and 1 label"."""
    labels = sum(len(graph.edges[edge].nodes) == 1 for edge in edges)
    amounts = (len(edges) - labels, "edge"), (nodes, "node"), (labels, "label")
    *first, last = [plural(number, noun) for number, noun in amounts if number] or ["nothing"]
    return f"{', '.join(first)} and {last}" if first else last


def _kind(arity: int) -> str:
    return {1: "node", 2: "edge"}.get(arity, f"{arity}-node hyperedge")


def _about_labels(
    graph: Hypergraph, unknown: tuple[int, ...], known: frozenset[tuple[str, int]]
) -> list[str]:
    counts = Counter((graph.edges[edge].label, len(graph.edges[edge].nodes)) for edge in unknown)
    sentences = []
    for (label, arity), number in counts.most_common(_MOST_NAMED):
        plain = label == PLAIN_EDGE and arity != 1
        thing = f"unlabelled {_kind(arity)}s" if plain else f"{_kind(arity)}s labelled “{label}”"
        sentence = f"No rule makes {thing}, and this graph has {number:,}."
        spellings = {other.casefold(): other for other, size in sorted(known) if size == arity}
        if sizes := sorted(size for other, size in known if other == label and not plain):
            sentence += f" The grammar puts that label on {_kind(sizes[0])}s."
        elif close := get_close_matches(label.casefold(), spellings, 1):
            sentence += f" The grammar has “{spellings[close[0]]}”."
        sentences.append(sentence)
    if len(counts) > _MOST_NAMED:
        sentences.append(f"It also has {plural(len(counts) - _MOST_NAMED, 'other unknown label')}.")
    return sentences


def _about_pieces(
    grammar: Grammar,
    graph: Hypergraph,
    pieces: list[Occurrence],
    nodes: tuple[int, ...],
    edges: tuple[int, ...],
) -> list[str]:
    if not pieces:
        return ["No nonterminal derives any part of it."]
    first = pieces[0]
    largest = f"<{first.nonterminal}> with {describe_part(graph, len(first.nodes), first.edges)}"
    found = (
        f"{len(pieces):,} pieces parse. The largest is {largest}."
        if pieces[1:]
        else f"One piece parses: {largest}."
    )
    if nodes or edges:
        return [found, f"Left over: {describe_part(graph, len(nodes), edges)}."]
    if pieces[1:]:
        return [found, "Nothing is left over, but no rule joins the pieces in the way that they meet."]
    return [
        found,
        f"That is the whole graph, but it does not follow from the start symbol <{grammar.start}>.",
    ]


def _too_hard(grammar: Grammar, graph: Hypergraph, suspects: tuple[int, ...], derived: bool) -> TooHard:
    apart = separability(graph, max(1, *grammar.ranks.values()))
    cuts = [cut_at(graph, nodes) for nodes in dict.fromkeys((suspects, apart.nodes))]
    cut = max(cuts, key=lambda cut: (cut.subsets, -len(cut.nodes)))
    where = f"Removing {plural(len(cut.nodes), 'separating node')} leaves" if cut.nodes else "The graph is in"
    branches = plural(len(cut.branches), "branch", "branches")
    sentences = [
        "Parsing it needs more than the work budget, so the probability is unknown. "
        + ("Some derivations were found, which give a lower bound." if derived else "It need not be 0."),
        f"{where} {branches} of {plural(len(set(cut.kinds)), 'kind')}. "
        f"Two nonterminals can share them in {format_count(cut.subsets)} ways"
        + (
            ". The parser must try each, unless the rules take the branches one by one, in few ways."
            if cut.subsets >= _MANY_SUBSETS
            else ". That is few, so the cause is the size of the graph or of the rules."
        ),
        f"Its {apart.k}-separability is {'' if apart.exact else 'at least '}{apart.components:,}: "
        f"the most components that are left when up to {plural(apart.k, 'node')} "
        f"{'is' if apart.k == 1 else 'are'} removed. Under any grammar, parsing is polynomial while "
        "that grows like the logarithm of the graph's size.",
    ]
    return TooHard(cut, apart, tuple(sentences))
