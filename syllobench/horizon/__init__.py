"""The size of problem that a model explains half the time: how it is searched for, estimated and told."""
