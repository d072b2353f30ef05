"""Damaged files give a result or an InputError, and whatever is read can be summed up and written."""

import gzip
import json
import os
import random
import re
from contextlib import suppress

import pytest

from core import InputError, grammar_from_text, grammar_to_text
from core.formats.collection import read_collection
from core.formats.grammar_import import grammar_from_file
from core.formats.jsonl import graph_to_line
from core.formats.node_link import graph_from_record
from core.formats.writers import writer_for
from core.graphs.catalogue import catalogue_of
from core.graphs.hypergraph import Hypergraph
from core.graphs.recipe import Changer, Changes
from core.graphs.summary import summary_of
from tests.formats.specimens import GRAMMARS, ONE_EDGE, OTHERS
from tests.formats.test_collections import zipped

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "250"))
ODD = [
    *(bytes([sign]) for sign in b"()[]{}<>\"'\\/:;,.*$|#~=-_ \t\n\r\0\xff"),
    *b"0 -1 1e999 nan null true [] {} hyperedges id key label graph &#0; \xc2\xb2 \xe2\x80\xa8".split(),
    b"9" * 5000,
]
SPECIMENS = {
    kind: {name: text.encode() for name, text in files.items()} for kind, files in (ONE_EDGE | OTHERS).items()
}
SPECIMENS["zip"] = {"g.zip": zipped(ONE_EDGE["cxl"])}
SPECIMENS["gzip"] = {"g.gml.gz": gzip.compress(SPECIMENS["gml"]["g.gml"], mtime=0)}


def damaged(content, generator):
    pieces = re.findall(rb'"\w*"|\w+|\W' if generator.random() < 0.3 else rb"\w+|\W", content)
    for _ in range(generator.randint(1, 3)):
        at = generator.randrange(len(pieces) + 1)
        start = generator.randrange(len(pieces) + 1)
        copied = pieces[start : start + generator.choice([1, 1, 12])]
        pieces[at : at + generator.choice([0, 1, 1, 5])] = generator.choice(
            [[], [generator.choice(ODD)], copied]
        )
    return b"".join(pieces)


def use(graph):
    Hypergraph.from_networkx(graph)
    record = json.loads(graph_to_line(graph))
    assert graph_from_record(record).number_of_edges() == graph.number_of_edges()
    summary_of(catalogue_of(Changer(Changes(undirected=True, simple=True)).changed([record])))
    for name in ("g.dot", "g.graphml"):
        with suppress(InputError):
            "".join(writer_for(name)([record])).encode()


@pytest.mark.parametrize("kind", SPECIMENS)
def test_graph_readers(kind):
    generator, files, refused = random.Random(kind), SPECIMENS[kind], 0
    for _ in range(ROUNDS):
        name = generator.choice(list(files))
        try:
            graphs = read_collection(files | {name: damaged(files[name], generator)}).graphs
        except InputError as error:
            assert error.source
            refused += 1
        else:
            for graph in graphs:
                use(graph)
    assert refused < ROUNDS


@pytest.mark.parametrize("name", GRAMMARS)
def test_grammar_readers(name):
    generator, read = random.Random(name), 0
    for _ in range(2 * ROUNDS):
        try:
            grammar, _ = grammar_from_file(name, damaged(GRAMMARS[name].encode(), generator))
        except InputError:
            continue
        assert grammar_from_text(grammar_to_text(grammar)) == grammar
        read += 1
    assert read
