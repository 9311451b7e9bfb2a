"""Every write goes through a function here."""
