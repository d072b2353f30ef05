"""What a ``sizes`` line costs on a grammar as large as one induced from molecules.

    python -m benchmarks.sizes

The grammar is random: 5,000 rules over 250 nonterminals, each a chain of up to 10 labelled atoms with up to
five nonterminals, nearly critical, with shares for 15 to 30 nodes. docs/sampling.md has the results.
"""

import random
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

import core
from benchmarks.yardstick import with_ratio, yardstick_seconds
from core.grammar.distributions import Sizes
from core.grammar.em import EMOptions, Maximiser, Parameters
from core.grammar.observations import Observation, factors
from core.grammar.refitting import Refitter
from core.grammar.rules import Grammar

RULES, NONTERMINALS, SAMPLES = 5_000, 250, 5_000


def large_grammar(seed: int = 0) -> Grammar:
    stream, lines = random.Random(seed), ["undirected", "<S>() -> C(a) <X0>(a) <X1>(a)"]
    for index in range(RULES - 1):
        nodes = [f"n{place}" for place in range(stream.choice((1, 1, 1, 2, 5, 6, 6, 9, 10)))]
        chain = [
            f"single({a}, {b}) {stream.choice('CNOS')}({b})"
            for a, b in zip(["r", *nodes], nodes, strict=False)
        ]
        count = stream.choice((0, 1, 1, 2, 2, 3, 4, 5))
        children = [f"<X{stream.randrange(NONTERMINALS)}>({stream.choice(nodes)})" for _ in range(count)]
        weight = stream.expovariate(1) * 0.55**count
        lines.append(f"<X{index % NONTERMINALS}>(r) -> {' '.join(chain + children)} [{weight}]")
    grammar = core.grammar_from_text("\n".join(lines))
    sizes = Sizes(dict.fromkeys(range(15, 31), 0.99 / 16), 0.01)
    return replace(grammar.with_weights(grammar.weights), sizes=sizes)


def works(grammar: Grammar) -> dict[str, Callable[[], object]]:
    sampler, counts = core.Sampler(grammar, seed=1), np.zeros(RULES)
    drawn = [sampler.draw() for _ in range(SAMPLES)]
    for derivation in drawn:
        np.add.at(counts, list(derivation.rules), 1)
    seen = [Observation(derivation.node_count) for derivation in drawn]
    refitter = Refitter(grammar, seen, Maximiser(grammar, EMOptions()))
    return {
        "read the file": partial(core.grammar_from_text, core.grammar_to_text(grammar)),
        "analyse": partial(core.analyse, grammar),
        f"sample {SAMPLES:,} NetworkX graphs": partial(core.sample, grammar, SAMPLES, seed=1),
        f"the size factors of {SAMPLES:,} scores": partial(factors, grammar, seen),
        "one M step": partial(
            refitter.update, Parameters(np.array(grammar.weights), grammar.sizes, ()), counts
        ),
    }


def main() -> None:
    yardstick = yardstick_seconds()
    print(f"A yardstick is {yardstick:.2f} s")
    for name, work in works(large_grammar()).items():
        started = time.process_time()
        work()
        print(f"{name}: {with_ratio(time.process_time() - started, yardstick)}")


if __name__ == "__main__":
    main()
