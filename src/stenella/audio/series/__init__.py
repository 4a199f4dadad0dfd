"""What a set of recordings shows about times, places and recorders that no single one does."""
