"""Embeddings of a scan, and search by sound."""
