"""Decoding of video files, their sound, image sequences and still images."""
