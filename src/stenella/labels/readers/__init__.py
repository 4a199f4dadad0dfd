"""One reader for each form of labelled data."""
