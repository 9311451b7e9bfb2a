"""A project's team, its log, and passing it to another owner."""
