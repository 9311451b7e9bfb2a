"""Acting on the scores: `review` judges workers after a refit, and `allocation` reopens items.

`decisions` holds what can be decided about a worker, by the platform or by a person.
"""
