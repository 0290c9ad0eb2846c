"""Scoring models against human gaze: data set readers, metrics and the runner."""
