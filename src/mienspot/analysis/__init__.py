"""Statistics of actions and signals: summaries by segment, stimulus-locked epochs and dyads."""
