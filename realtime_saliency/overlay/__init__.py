"""Drawing saliency on a picture."""
