"""`plyprint bench`, which times the model step alone and the whole pipeline around it."""
