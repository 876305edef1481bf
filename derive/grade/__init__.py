"""Exercises, goals, marks, and the files of course platforms.

Work flows one way: `reading` (with `givens`, `work` and `roles`), `goals`, `assessment`; and for a class,
`intake`, `marks` and `output`, which `run` and `results_folder` drive.
"""

from derive.grade.assessment import Assessment, check_work
from derive.grade.exercise import Exercise, builtin_exercises, load_exercise

__all__ = ["Assessment", "Exercise", "builtin_exercises", "check_work", "load_exercise"]
