"""What must not show on the pages of an unpaid project."""

import html
import re

MONEY = re.compile(
    r"\bHITs?\b|[$£€]\d|\bUSD\b|(?i:\b(pay\w*|paid|earn\w*|rewards?|bonus\w*|budget|wages?|money"
    r"|ledger|approv\w*)\b)"
)
WAY_TO_PAY = re.compile(r'<details id="start-paying".*?</details>', re.DOTALL)


def money_in(page):
    """In the text and the attributes that people read. Addresses and names of fields are not."""
    page = WAY_TO_PAY.sub("", page)
    spoken = re.findall(r'\b(?:aria-label|title|placeholder|data-\w+|alt)="([^"]*)"', page)
    text = html.unescape(" ".join([re.sub(r"<[^>]*>", " ", page), *spoken]))
    return [text[max(found.start() - 30, 0) : found.end() + 30] for found in MONEY.finditer(text)]
