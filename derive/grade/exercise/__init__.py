"""What the teacher set: the file, its givens, and its goals as verified terms."""
