"""Asks every implementation every case, and gathers the report."""
