"""The field core's use of the proof for HLS output."""
