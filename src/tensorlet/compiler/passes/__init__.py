"""Passes from Body to Body, and `prepare`, which runs them in order.

A *prepared* body is flat and its own: `graph.nodes` is in execution order, `inputs` are
Placeholders, there are no control edges, and `targets` lists the nodes that write or assert. Its
only control flow is If, Case and While, whose functions are prepared likewise and belong to that
node alone; such a node is a target if one of its functions has any.
"""
