"""Reads what users hand us: statements in English, datasets, word lists and replies."""
