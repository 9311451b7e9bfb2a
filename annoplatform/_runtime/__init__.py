"""Starting and supervising the processes of an installation."""
