"""What every per-file command shares: its settings, one input's run, and batches."""
