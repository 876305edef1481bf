"""Unambiguous mathematics: terms with symbolic shapes, and claims about them. `elaborate` builds them for `judge`."""
