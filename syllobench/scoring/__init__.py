"""From raw replies to scores."""
