"""From a formula to code, for `derive.function` and `derive.check_code`.

`formulas` reads a formula into a term, and `functions` computes it. `comparison` runs a user's code on the inputs of
`samples`, and `explanations` looks for the edit of the formula that matches it.
"""
