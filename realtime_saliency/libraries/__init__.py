"""The one way in to each library whose import can go wrong."""
