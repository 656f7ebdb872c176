from .assumptions import lone_terms, only_once

__all__ = ["lone_terms", "only_once"]
