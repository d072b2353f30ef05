"""One small file of each kind, as {name: content}. The first name is the file to open."""

GRAPHML = """<?xml version="1.0" encoding="UTF-8"?>
<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="l" for="all" attr.name="label" attr.type="string"/>
<key id="w" for="edge" attr.name="weight" attr.type="double"><default>1.5</default></key>
<graph edgedefault="directed">
<node id="a"><data key="l">C</data></node><node id="b"><data key="l">O</data></node>
<edge source="a" target="b"><data key="l">x</data></edge>
</graph></graphml>"""
GEXF = """<gexf xmlns="http://gexf.net/1.3" xmlns:viz="http://gexf.net/1.3/viz" version="1.3">
<graph defaultedgetype="directed">
<attributes class="node">
<attribute id="0" title="size" type="integer"><default>4</default></attribute></attributes>
<nodes><node id="a" label="C"><viz:position x="1" y="2"/></node>
<node id="b" label="O"><attvalues><attvalue for="0" value="7"/></attvalues></node></nodes>
<edges><edge id="0" source="a" target="b" label="x"/></edges>
</graph></gexf>"""
GXL = """<gxl><graph id="g" edgemode="directed">
<node id="a"><attr name="label"><string>C</string></attr></node>
<node id="b"><attr name="label"><string>O</string></attr></node>
<edge from="a" to="b"><attr name="label"><string>x</string></attr></edge></graph></gxl>"""
GML = """Creator "a test"
graph [
  directed 1
  node [ id 1 label "C" ]
  node [ id 2 label "O" ]
  edge [ source 1 target 2 label "x" ]
]
"""
JSONL = (
    '{"directed": true, "nodes": [{"id": 0, "label": "C"}, {"id": 1, "label": "O"}], '
    '"edges": [{"source": 0, "target": 1, "label": "x"}]}\n'
)
CONLLU = "# sent_id = s1\n1\tgo\tgo\tC\t_\tMood=Imp\t0\troot\t_\t_\n2\thome\thome\tO\t_\t_\t1\tx\t_\t_\n"

# Each of these is the graph C -x-> O.
ONE_EDGE = {
    "jsonl": {"g.jsonl": JSONL},
    "json": {"g.json": f"[{JSONL}]"},
    "graphml": {"g.graphml": GRAPHML},
    "gexf": {"g.gexf": GEXF},
    "gxl": {"g.gxl": GXL},
    "cxl": {"all.cxl": '<list><print file="g.gxl" class="A"/></list>', "g.gxl": GXL},
    "gml": {"g.gml": GML},
    "csv": {"g_edges.csv": "source,target,label,w\na,b,x,0.5\n", "g_nodes.csv": "id,label\na,C\nb,O\n"},
    "tu": {
        "G_A.txt": "1, 2\n",
        "G_graph_indicator.txt": "1\n1\n",
        "G_node_labels.txt": "C\nO\n",
        "G_edge_labels.txt": "x\n",
        "G_node_attributes.txt": "0.5, 1\n2, 3\n",
    },
    "penman": {"g.amr": "# ::id one\n(a / C\n  :x (b / O))\n"},
    "conllu": {"g.conllu": CONLLU},
    "bolinas": {"g.graph": "(a.C :x b.O)\n"},
}
OTHERS = {
    "smiles": {"m.smi": "CC(=O)[O-] acetate\nc1ccccc1 benzene\n"},
    "smiles table": {"m.csv": "name,smiles,class\nwater,O,A\n"},
    "sentences": {"s.sentences": "she saw the fox\n"},
    "adjacency": {
        "g.json": '{"directed": false, "nodes": [{"id": 0}], "adjacency": [[{"id": 0, "key": 0}]]}'
    },
    "cytoscape": {"g.cyjs": '{"data": [], "elements": {"nodes": [{"data": {"id": "0", "value": 0}}]}}'},
}
GRAMMARS = {
    "g.hrg": "S -> (. :T$ x. :U$ x.); 0.5 # one\nT -> (r.A :a (.*1 :d) :b .*2);\nU -> (. :c .*) | c; 1\n",
    "g.pcfg": "%start S\nA -> 'a' A [0.3] | [0.7]\nS -> A \"b\" A [0.9] \\\n | S S [0.1]\n",
}
