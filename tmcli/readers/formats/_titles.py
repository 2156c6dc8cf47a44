"""Joining a title to its body."""


def titled(title: str, body: str) -> str:
    """The title, a blank line and the body; the body alone if its first line is the title."""
    if body.partition("\n")[0] == title:
        return body
    return f"{title}\n\n{body}".strip()
