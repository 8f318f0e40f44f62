"""Why an answer differs: the shortest set of causes that reproduces its numbers."""
