class InquestError(Exception):
    """A problem that the user can mend. Its text is the whole message that they see."""
