"""The compiled inner loops. Importing any module here imports numba, so callers do it late.

A correspondence is a row of ``matches``: for each graph node, its model node, or m for "external".
"""
