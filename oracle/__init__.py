"""Certifies the built-in fixtures in exact and ball arithmetic. A maintainer's tool.

It reads the fixtures' data and options, and shares no arithmetic with the reference or NumPy.
"""

from oracle.certify import certify

__all__ = ["certify"]
