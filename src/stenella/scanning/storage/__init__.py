"""What a scan keeps in its folder, and how that is written safely."""
