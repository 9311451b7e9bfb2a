"""What other programs follow a project by: the changes to its results, and webhooks."""
