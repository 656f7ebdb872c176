"""The experiments of the source paper that use no language model."""
