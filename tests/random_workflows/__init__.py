"""Random small workflows, each run here and in live R. `python -m tests.random_workflows --help`.

`tables` and `workflows` draw one, `scripts` writes it in both languages, `stages` runs those and
finds where they first differ, and `verdicts` asks `announcements` whether a user would have known.
"""
