"""From region motion to events."""
