"""The files that are the truth: where they lie, and how they are read, changed and exported."""
