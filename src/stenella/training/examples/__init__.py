"""From annotations to the examples that a model learns from."""
