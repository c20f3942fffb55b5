"""Pure rules and arithmetic: no files, no database."""
