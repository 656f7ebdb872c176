def show() -> None:
    """Show one item."""
