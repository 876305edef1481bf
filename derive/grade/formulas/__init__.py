"""A document's formulas as terms that can be compared. Nothing here knows of an exercise."""
