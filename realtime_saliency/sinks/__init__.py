"""Where results go: video, pictures, points and maps."""
