"""Puts the checked rules into English, once, for handouts, refusals and explanations alike."""

from .english import article, capital, is_plural, join, plural, sentence, time_in_words
from .voice import Voice

__all__ = ["Voice", "article", "capital", "is_plural", "join", "plural", "sentence", "time_in_words"]
