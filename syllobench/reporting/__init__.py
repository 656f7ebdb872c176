"""Scores for people and programs to read."""
