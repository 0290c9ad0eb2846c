"""Pixels: their layouts in memory, their colours, shrinking them and reading them from files."""
