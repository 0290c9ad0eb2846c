"""A model plus time: the contrast gate, cuts, smoothing and points."""
