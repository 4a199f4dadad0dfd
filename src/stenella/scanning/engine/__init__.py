"""Running detectors over recordings, on workers."""
