"""Training of the per-frame AU model that `face.action_units` runs."""
