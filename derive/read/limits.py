"""What the readers refuse. Each limit is far above real use, and counts work, so it is the same on every machine."""

FILE_BYTES = 100_000_000  # notebooks carry their images
TEXT_CHARACTERS = 5_000_000
INCLUDED_FILES = 1_000
INCLUDE_DEPTH = 20
NESTED_ENVIRONMENTS = 100  # deeper ones give no boundaries
MACRO_DEPTH = 50
FORMULA_EXPANSION = 20_000  # and ten more for each token written
DOCUMENT_EXPANSION = 3_000_000
LOOKAHEAD_PASSES = 20  # over a file, in search of closing delimiters
