"""The interpreter, the laws, and the search for a counterexample.

Import from the modules themselves: `exercise` and `laws` need no NumPy, and `irkit-opt` loads none.
"""
