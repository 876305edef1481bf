"""Exercises, goals, marks, and the files of course platforms.

One piece of work goes through `formulas`, `checking`, `goals` and `scoring`, against an `exercise`. A class goes
through `intake`, `marks` and `output`, which `run` and `results_folder` drive.
"""

from derive.grade.exercise.file import Exercise, builtin_exercises, load_exercise
from derive.grade.scoring.assessment import Assessment, check_work

__all__ = ["Assessment", "Exercise", "builtin_exercises", "check_work", "load_exercise"]
