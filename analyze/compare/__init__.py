"""`analyze compare`: several captures of one host or part, in order."""
