"""Makes a scenario quick to play many times over. trial.py gives the passes in order.

An optimised trial draws the same dice as the plain one, and ends the same way. It keeps nothing that only the wording
of an error needs: where the plain trial would fail, it gives up, and the plain one is played in its place.
"""

from .trial import OptimisedTrial, optimise

__all__ = ["OptimisedTrial", "optimise"]
