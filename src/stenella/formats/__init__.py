"""Other programs' files, and the file of verdicts."""
