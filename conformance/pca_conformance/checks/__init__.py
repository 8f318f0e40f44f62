"""How far an answer is from the truth, and how far it may be."""
