"""What marking refuses. Each limit is far above real use."""

FILES = 100_000  # in a folder or an archive
SUBMISSION_FILES = 500
SUBMISSION_BYTES = 20_000_000  # of the files that are read, once unpacked
SUBMISSION_CHARACTERS = 200_000
SUBMISSION_FORMULAS = 2_000
WORKSHEET_BYTES = 10_000_000
COPIED_BYTES = 100_000_000  # of one submission's files, which are copied for the teacher to open
