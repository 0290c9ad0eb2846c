"""Where frames come from: files, folders, cameras, streams, the demo, or a user's own."""
