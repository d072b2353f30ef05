"""Learns large rules by counting, with smaller ones to back off to.

``blocks`` takes each graph apart at its bridges, and ``parts`` takes a block apart node by node. ``levels``
gives the rules for those pieces, from the largest to the smallest. ``tally`` counts them, ``smoothing`` turns
the counts into weights, and ``learner`` writes the grammar.
"""
