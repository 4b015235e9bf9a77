"""Users' text on a terminal."""


def printable(line: str) -> str:
    """Escapes terminal control codes, which a column's name may hold."""
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in line)
