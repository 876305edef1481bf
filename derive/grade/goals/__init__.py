"""How far a piece of work gets towards a goal: one module for each kind of goal."""
