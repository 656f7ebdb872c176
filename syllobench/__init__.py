"""A syllogism benchmark that verifies the explanation as well as the answer."""

__version__ = "0.1.0"
