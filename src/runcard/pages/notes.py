"""A run's `notes.md` as safe HTML."""

import re

from markupsafe import Markup


def notes_html(text: str) -> Markup:
    if not text.strip():
        return Markup()
    import markdown
    import nh3

    html = markdown.markdown(
        text, extensions=["tables", "fenced_code", "toc"], extension_configs={"toc": {"baselevel": 3}}
    )
    # An image would need a request, so its description stands in for it.
    html = re.sub(r'<img alt="([^"<]*)"[^>]*>', r"[image: \1]", html)
    return Markup(nh3.clean(html, tags=nh3.ALLOWED_TAGS - {"img", "map", "area"}))
