"""Annotating files, one at a time or in batches."""
