"""Reports as tables and sentences: for the terminal, Markdown and LaTeX."""
