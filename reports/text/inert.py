"""Make text from the evidence safe to print."""


def inert(text: str) -> str:
    """Text from the evidence, with nothing left that a terminal would obey."""
    return "".join(c if c.isprintable() else " " if c.isspace() else "?" for c in text)
