"""Members, and the pages that ask before they act."""

from tasks.accounts import members
from tests.support.making import make_user
from tests.support.paying import confirmation
from tests.support.seen import words


def member_of(project, role):
    """With a worker's account, which is the least that a member may have."""
    return members.add_member(project, make_user("worker"), role, actor=project.owner)


def confirmed(client, path, **fields):
    """Post, and answer yes. Returns the question's words, and the second reply."""
    asked = client.post(path, fields)
    return words(asked.text), client.post(path, confirmation(asked))
