"""The compiled inner loops. Importing any module here imports numba, so callers do it late.

A graph has n nodes and a component m. An axis of model nodes has m + 1 entries, of which the last stands for
"external". These arrays recur, where *node* counts over all the graphs and *row* over the correspondences:

    matches      [row, node]     the model node of each graph node, or m
    shares       [graph, row]    how much each correspondence counts
    log_boost    [graph, row]    −log of its chance of being drawn, or −∞ in an unused row
    chosen       [any]           the graphs to work on
    uniforms     [node]          random numbers from 0 to 1
"""
