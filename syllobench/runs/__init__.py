"""The run folder: what was asked, and the raw replies."""
