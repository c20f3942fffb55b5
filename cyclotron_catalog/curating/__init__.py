"""Looking after recordings: their descriptions, their status, the export and the checks."""
