"""From detections to encounters, and what keeps false ones out."""
