"""Sizes past which input is refused. docs/limits.md lists them for users."""

FILE_BYTES = 512 * 2**20
UNPACKED_BYTES = 1024 * 2**20
UPLOAD_BYTES = 128 * 2**20
MODEL_FILE_BYTES = 64 * 2**20
NESTING = 100
GRAPH_NODES = 100_000
GRAPH_EDGES = 500_000
RULES = 50_000
RULE_NODES = 200
RULE_ATOMS = 500
