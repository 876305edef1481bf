"""Reads the PDF on standard input, and pickles its transcript or its InputError to standard output."""

import pickle
import sys

from derive.errors import InputError
from derive.memory import limit_memory
from derive.read.pdf import transcribe

limit_memory()
try:
    answer: object = transcribe(sys.stdin.buffer.read(), sys.argv[1])
except InputError as error:
    answer = error
pickle.dump(answer, sys.stdout.buffer)
