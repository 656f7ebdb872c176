"""The scheduled job: checks, baselines, history and alerts."""
