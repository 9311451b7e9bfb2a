"""Taking an upload back: what it added goes, and what it overwrote returns.

`effects` says beforehand what that will touch, and `running` takes it through its stages.
"""
