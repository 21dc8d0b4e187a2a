"""Evenpoint's core: how good is a text classifier, and its corpus?"""

__version__ = "1.0.0"
