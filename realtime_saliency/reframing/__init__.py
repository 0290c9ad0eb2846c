"""`reframe`: survey the input, plan a camera for each shot, then read it again and crop it."""
