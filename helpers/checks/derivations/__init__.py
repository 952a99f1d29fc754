"""Checking a typed derivation. Every line is a claim, and is tried on numbers.

`spelling` and `statements` turn the text into tokens, `grammar` reads those as `formulas`, with
`cursor`, `symbols` and `slopes` for its parts. `values` works them out. `marking` judges the lines,
`slips` says what is wrong with one, and `milestones` gives the points. `derivation` is what an
author uses.
"""
