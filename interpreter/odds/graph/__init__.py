"""Exact odds by way of a graph of what depends on what.

The rules are run once, with a node standing in for each value that the dice decide (tracing.py). The nodes make a
graph, in which it is plain which values are independent, and what is read of each pool. solver.py then finds the odds
of any node: independent parts by themselves, and the rest in tables that keep only what is still to be read.
"""
