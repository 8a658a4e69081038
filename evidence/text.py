"""Other people's text, made fit for a page, an XML file or a terminal."""


def visible(text: str, keep: str = "\n\t") -> str:
    """Control characters, direction marks and lone surrogates become escapes such as \\x1b."""
    return "".join(c if c.isprintable() or c in keep else ascii(c)[1:-1] for c in text)


def one_line(text: str) -> str:
    return visible(text, keep="")
