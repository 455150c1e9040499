"""Face tracks to `FrameSignals`: AU intensities, eyes, gaze, head pose and speech."""
