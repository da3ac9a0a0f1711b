"""The HTML page, in Chromium."""

from pathlib import Path

from browser import open_page
from command import glsl, heddle, write
from profiles import FRAME, PLANTED, profile

HOSTILE = "</td></span><script>document.title='x'</script><img src=//a/b onerror=alert(1)>&amp;'\""


def expect_inert(page):
    assert (page.errors, page.requests) == ([], [Path("a.html").resolve().as_uri()])
    assert page.each("script, img, [onerror]") == []


def test_the_page_shows_the_profile():
    found = profile("--device rtl --html a.html", *PLANTED)
    with open_page(Path("a.html")) as page:
        expect_inert(page)
        assert f"{found['cycles']:,} cycles on rtl" in page.each("p")[0]
        assert page.each("summary:has(.finding) > :first-child") == ["16", "18", "20"]
        kinds = [text.split(":")[0] for text in page.each("summary .finding")]
        assert kinds == ["uncoalesced", "bank conflict", "divergent branch"]
        assert page.each("h3") == [str(PLANTED[0]), str(PLANTED[0].with_suffix(".glsl"))]

        cells = page.each(":is(summary, .listing > .line:not(.heading)) > :nth-child(4)")
        assert sum(int(cell.replace(",", "")) for cell in cells) == found["total"]
        assert page.each("svg path[fill]", "e.getBBox().width > 900") == [True] * 11
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")

        page.evaluate("document.querySelector('summary:has(.finding)').click()")
        assert any("load v" in text for text in page.each("details[open] .code"))


def test_source_and_file_names_stay_text():
    name, line = "=1+1 <img src=x onerror=alert(1)>.comp", f"data[i] = i; // {HOSTILE}"
    write(name, glsl("layout(binding = 0) buffer B { uint data[]; };", f"{line}\n// {HOSTILE}"))
    heddle("profile --buffer data=zeros:1 --device rtl --html a.html", name)
    with open_page(Path("a.html")) as page:
        expect_inert(page)
        assert page.evaluate("document.title") == f"Profile of {name}"
        assert {line, f"// {HOSTILE}"} <= set(page.each(".code"))
        assert f"{name}:6" in page.each("td")


def test_a_programs_names_and_labels_stay_text():
    heddle("profile --html a.html --", FRAME, "disp*", HOSTILE)
    with open_page(Path("a.html")) as page:
        expect_inert(page)
        assert page.each("h1")[0].endswith(HOSTILE)
        shader = "<img src=x onerror=alert(1)> (compute)"
        assert shader in page.each("h2")
        assert f"=frame() / </table>: dispatch 1x1x1 of {shader}" in page.each("td")
