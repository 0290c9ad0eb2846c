"""Where results go: video, pictures, points, maps and the window."""
