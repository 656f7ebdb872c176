"""Statements from English, and explanations in it."""
