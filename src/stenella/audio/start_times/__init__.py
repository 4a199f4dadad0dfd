"""When a recording began, from its log, header or name."""
