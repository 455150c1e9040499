"""The event detector: candidates from signals and from the network, one scorer, and one selection."""
