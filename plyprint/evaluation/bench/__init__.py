"""`plyprint bench`: the model step alone, and the whole pipeline around it."""
