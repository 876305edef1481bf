"""What a course platform gives the teacher: the files handed in, whose they are, and the sheet to fill in."""
