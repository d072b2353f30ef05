"""Learning a mixture for each class. The modules follow the method:

1. ``attribute_choice`` decides how each attribute is modelled, and ``plan`` groups the graphs by class.
2. ``start`` makes an oversized mixture from some of a class's graphs.
3. ``em`` fits it: the E step samples correspondences, ``counts`` sums them and ``m_step`` refits.
4. ``pruning`` removes nodes and components while that shortens the ``message_length`` (MML).
5. ``search`` alternates those two for one class.
6. ``selection`` cross-validates that pruned model against each richer ``ensemble``.

``running`` does all this for every class, at once or step by step.
"""
