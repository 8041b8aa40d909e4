"""`recall hook`: what the agents call at the start, on each prompt and after each turn."""
