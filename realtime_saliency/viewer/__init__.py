"""The `live` command and its window."""
