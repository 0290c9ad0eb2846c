"""The files that we write: their names, and the rules by which nothing is lost."""
