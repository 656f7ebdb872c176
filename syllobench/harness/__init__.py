"""The benchmark as a task of lm-evaluation-harness."""
