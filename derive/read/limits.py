"""What the readers refuse. Each limit is far above real use, and counts work, so it is the same on every machine."""

FILE_BYTES = 100_000_000  # notebooks carry their images
TEXT_CHARACTERS = 5_000_000
INCLUDED_FILES = 1_000
INCLUDE_DEPTH = 20
PROJECT_ENTRIES = 10_000  # names listed in search of a main file or of macros
PROJECT_FILES = 500  # files opened in each such search
PROJECT_BYTES = 8_000_000  # read in each such search
COMPANION_BYTES = 300_000  # of one such file
MAIN_FILE_DEPTH = 5
NESTED_ENVIRONMENTS = 100  # deeper ones give no boundaries
MACRO_DEPTH = 50
FORMULA_EXPANSION = 20_000  # and ten more for each token written
DOCUMENT_EXPANSION = 3_000_000
LOOKAHEAD_PASSES = 20  # over a file, in search of closing delimiters
WORD_XML_BYTES = 10_000_000  # of a document's text and styles, once unpacked
PANDOC_BYTES = 1_500_000_000
PANDOC_SECONDS = 40  # another program's work cannot be counted
PDF_PAGES = 100
PDF_BYTES = 10_000_000  # of text and fonts, once unpacked
PDF_PAGE_GLYPHS = 20_000
PDF_SECONDS = 40
