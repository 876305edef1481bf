"""A student's steps, judged again with what the exercise gives."""
