"""The mark of each submission, the teacher's overrides, and the record that lasts from one run to the next."""
