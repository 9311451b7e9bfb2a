"""Every movement of money. An assignment's pay changes only under its row's lock.

Approvals and bonuses lock no worker, and pass over locked assignments, so they hold up no submit.
"""
