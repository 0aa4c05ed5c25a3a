"""What each release offered and computed, which later ones must keep. `record` adds a release."""
