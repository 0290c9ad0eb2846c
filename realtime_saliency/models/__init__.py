"""The saliency models. A new one is a file here and a line in `registry.MODELS`."""
