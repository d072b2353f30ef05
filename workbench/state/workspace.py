"""The workspace file: a store as one JSON document."""

import json
from typing import Any

from core.errors import InputError
from core.files import parse_json
from workbench.state.dataset import Dataset
from workbench.state.store import FIELDS, Store

FORMAT = "graftwork-workspace"
VERSION = 1
SUFFIX = ".graftwork"


def encode_section(value: Any) -> dict[str, Any]:
    return {"graphs": value.to_json()} if isinstance(value, Dataset) else {"value": value}


def store_from_sections(version: Any, sections: Any) -> Store:
    if not isinstance(version, int) or version < 1:
        raise InputError('this workspace has no valid "version"')
    if version > VERSION:
        raise InputError(
            f"this workspace has format version {version}, and this Graftwork reads up to {VERSION}. "
            "Upgrade Graftwork to open it"
        )
    try:
        values = {
            name: Dataset.from_json(section["graphs"]) if "graphs" in section else section["value"]
            for name, section in sections.items()
        }
        store = Store(**{name: values[name] for name in FIELDS if name in values})
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"this workspace is damaged ({error})") from None
    store.kept = {name.removeprefix("kept."): v for name, v in values.items() if name.startswith("kept.")}
    return store


def workspace_to_text(sections: dict[str, Any]) -> str:
    encoded = {name: encode_section(value) for name, value in sections.items()}
    return json.dumps({"format": FORMAT, "version": VERSION, "sections": encoded}, separators=(",", ":"))


def workspace_from_text(text: str) -> Store:
    document = parse_json(text)
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError("this is not a Graftwork workspace")
    return store_from_sections(document.get("version"), document.get("sections"))
