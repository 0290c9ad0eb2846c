"""What fits the learned parameters. Running a model never imports it."""
