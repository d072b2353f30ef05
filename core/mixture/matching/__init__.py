"""P(g | component), as a sum over the correspondences between the graph's nodes and the component's.

``factors`` holds the logs that a correspondence's weight is made of, and ``pairing`` sets them against one
graph. ``samplers`` list or draw correspondences, ``stepping`` replays one draw, and ``pooling`` joins
independent runs into an estimate with an error. ``estimation`` does this for many graphs and components, and
leaves out those that ``screening`` finds far behind.
"""
