"""Fitting and calibrating the heads that read embeddings."""
