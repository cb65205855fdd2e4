"""A comparison as one page with no script, which makes no request."""

from ..case_reader import Record
from ..common.assets import template

# Each word takes the colour of a class that the style sheet has.
TONES = {
    "replace": ("not_fit", "blocks", "persisting", "new", "gone", "failed", "rising"),
    "inconclusive": ("unproven", "gap", "unknown", "unseen", "pending", "readdressed"),
    "watch": ("replaced", "moved", "added"),
    "clear": ("fit", "supports", "resolved", "took_effect", "steady"),
}


def render_comparison_html(document: Record) -> str:
    page = template("comparison.html")
    tones = {word: tone for tone, words in TONES.items() for word in words}
    return page.render(document, tones=tones)
