"""From settings to finished runs: plan, place, ask, import."""
