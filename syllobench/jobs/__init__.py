"""Whole jobs, from settings to a result: run, import, estimate, check."""
