"""Cross-validation, metrics and the audit."""
