"""The manual's links lead somewhere, and its commands use flags that exist."""

import re

import pytest
from command import ROOT
from help_text import COMMANDS, flags_of

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def broken_links(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(), flags=re.DOTALL)
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            yield f"{name}#{anchor}"


def unknown_flags(page):
    text = page.read_text().replace("\\\n", "")
    pattern = rf"\bheddle ({'|'.join(COMMANDS)})(?= )((?:(?! -- |&&)[^`#|\n])*)"
    for command, rest in re.findall(pattern, text):
        for flag in set(re.findall(r"(?<!\S)--[\w-]+", rest)) - flags_of(command):
            yield f"{command} {flag}"


@pytest.mark.parametrize("find_faults", [broken_links, unknown_flags])
def test_every_page(find_faults):
    assert [(page.name, fault) for page in PAGES for fault in find_faults(page)] == []
