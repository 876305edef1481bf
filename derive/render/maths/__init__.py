"""Formulas made ready for typesetting: put in a plain dialect, cut into rows, and converted to MathML."""
