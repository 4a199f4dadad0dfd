"""Verdicts on a scan, its random sample, and the accuracy that the sample shows."""
