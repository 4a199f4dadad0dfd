"""Detections to encounters, effort and presence: functions of tables, with no I/O."""
