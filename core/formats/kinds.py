"""Which reader a file needs. Each is imported only when a file of its kind turns up."""

import re
from collections.abc import Iterator

from core.errors import InputError
from core.formats import tu
from core.formats.jsonl import read_jsonl
from core.formats.records import Item
from core.formats.sources import File
from core.progress import Progress

ENDINGS = {
    "jsonl": (".jsonl", ".ndjson"),
    "json": (".json", ".cyjs"),
    "graphml": (".graphml",),
    "gml": (".gml",),
    "gexf": (".gexf",),
    "gxl": (".gxl",),
    "cxl": (".cxl",),
    "csv": (".csv", ".tsv", ".edges", ".edgelist", ".ncol"),
    "penman": (".penman", ".amr"),
    "conllu": (".conllu", ".conll"),
    "smiles": (".smi", ".smiles", ".cxsmiles", ".ism"),
    "sentences": (".sentences",),
    "bolinas": (".graph", ".graphs"),
}
_KIND_OF = {ending: kind for kind, endings in ENDINGS.items() for ending in endings}
_BY_CONTENT = (".txt", ".xml")
_PROSE = re.compile("readme|licen[sc]e|copying|notes", re.IGNORECASE)
_START = r"(?:\s*+#[^\r\n]*+)*+\s*+"
_ATOM = r"(?:Cl|Br|[BCNOPSFIbcnops]|\[[^\]\s]++\])"
_SMILES_LINE = rf"{_ATOM}(?:{_ATOM}|[-=#()/\\.%\d:*])*+(?:[ \t][^\r\n]*+)?(?:[\r\n]++|\Z)"
_SIGNS = {
    "json": r"\s*+(?:\[\s*+\{|\{\s*?\n)",
    "jsonl": r"\s*+\{",
    "graphml": r"\s*+(?=<).{0,4000}?<(?:\w+:)?graphml\b",
    "gexf": r"\s*+(?=<).{0,4000}?<gexf\b",
    "gxl": r"\s*+(?=<).{0,4000}?<gxl\b",
    "gml": _START + r"(?:(?:Creator|Version)\b[^\n]*+\s*+)*+graph\s*+\[",
    "penman": _START + r"\(\s*+[^\s()/]++\s*+[/:]",
    "csv": r"\s*+(?:%\s*+(?:a?sym|bip)\b|#\s*+(?:Und|D)irected graph)",  # KONECT's and SNAP's headers.
    "smiles": _START
    + rf"(?=(?:[^\n]*+\n){{0,9}}?\S*?[(=]|\S*?c1)(?:{_SMILES_LINE}){{2,20}}+(?:\Z|{_SMILES_LINE})",
    "conllu": _START + r"1(?:-\d+)?(?:\t[^\t\n]*+){9}",
}
_ADVICE = {
    (".xlsx", ".xls", ".ods"): "save the sheet as CSV",
    (".tar", ".tgz", ".xz", ".bz2", ".7z", ".rar"): "unpack it, or pack it as a zip",
    (".grammar", ".hrg", ".shrg", ".pcfg", ".cfg"): "it is a grammar",
    (".irtg",): "it is a grammar in Alto's format",
    (".png", ".jpg", ".jpeg", ".off", ".obj", ".ply", ".stl"): "use `graftwork extract`, or the Data page",
}


def kind_of(file: File, *, alone: bool) -> str | None:
    """By its ending, or else by its first lines. More is tried for a file that was named ``alone``."""
    if tu.set_name(file.path.name) is not None and "graph_indicator" in tu.parts_beside(file):
        return "tu"
    if file.ending in _KIND_OF:
        return _KIND_OF[file.ending]
    by_content = file.ending in _BY_CONTENT or file.path.name.startswith("out.")  # KONECT's names.
    if not alone and (not by_content or _PROSE.match(file.path.name)):
        return None
    start = file.content()[:100_000].decode("utf-8-sig", "replace")
    for kind, sign in _SIGNS.items():
        if re.match(sign, start, re.DOTALL):
            return kind
    if file.ending == ".txt":
        from core.formats.edge_list import is_edge_list

        if tu.set_name(file.path.name) is not None and re.match(r"[-\d]", start):
            return "tu"
        if is_edge_list(start.rpartition("\n")[0] if len(start) > 90_000 else start):
            return "csv"
        if alone:
            return "sentences"
    return None


def unknown_kind(file: File) -> InputError:
    endings = ", ".join(endings[0] for endings in ENDINGS.values())
    advice = next((text for known, text in _ADVICE.items() if file.ending in known), None)
    cause = (
        f"this is not a file of graphs that can be read; {advice or f'the endings are {endings} and .zip'}"
    )
    return InputError(cause, source=file.source)


def read_file(file: File, kind: str, progress: Progress, column: str) -> Iterator[Item]:
    match kind:
        case "jsonl":
            return _read_lines(file.text(), progress)
        case "tu":
            return tu.read_tu(file)
        case "json":
            from core.formats.json_file import read_json

            return read_json(file.text())
        case "csv":
            from core.formats.edge_list import read_edge_list

            return read_edge_list(file, progress, column)
        case "graphml" | "gexf" | "gxl" | "cxl":
            return _read_xml(file, kind)
        case _:
            return _read_notation(file.text(), kind, progress)


def _read_lines(text: str, progress: Progress) -> Iterator[Item]:
    if not re.match(_SIGNS["json"], text):
        return read_jsonl(text, progress)
    from core.formats.json_file import read_json

    return read_json(text)  # What json.dump wrote, under the ending .jsonl.


def _read_xml(file: File, kind: str) -> Iterator[Item]:
    from core.formats import gexf, graphml, gxl

    def read_listed(name: str) -> bytes:
        if (listed := file.beside(name)) is None:
            raise InputError("this file is not in the list's folder; open the whole folder, or a zip of it")
        return listed.content()

    if kind == "cxl":
        return gxl.read_cxl(file.content(), read_listed)
    return {"graphml": graphml.read_graphml, "gexf": gexf.read_gexf, "gxl": gxl.read_gxl}[kind](
        file.content()
    )


def _read_notation(text: str, kind: str, progress: Progress) -> Iterator[Item]:
    from core.formats import bolinas, conllu_file, gml, penman_file, sentences, smiles

    if kind == "smiles":
        return smiles.read_smiles(text, progress)
    return {
        "gml": gml.read_gml,
        "penman": penman_file.read_penman,
        "conllu": conllu_file.read_conllu,
        "sentences": sentences.read_sentences,
        "bolinas": bolinas.read_bolinas_graphs,
    }[kind](text)
