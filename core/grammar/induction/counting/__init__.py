"""Learns large rules by counting, with smaller ones to back off to.

``blocks`` takes each graph apart at its bridges, and ``parts`` takes a block apart node by node. ``levels``
orders the ``large_rules`` and ``small_rules`` for those pieces, which are made of ``right_sides``. ``tally``
counts them, ``smoothing`` turns the counts into weights, and ``learner`` writes the grammar, with ``naming``.
"""
