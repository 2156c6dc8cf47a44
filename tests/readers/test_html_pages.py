import pytest

from tmcli.readers import registry
from tmcli.readers.formats import html
from tmcli.readers.options import ReadOptions
from tmcli.readers.records import MalformedError


def read(page, **options):
    [record] = html.parse(page if isinstance(page, bytes) else page.encode(), ReadOptions(**options))
    return record


def test_title_text_and_links():
    record = read("""<!doctype html><title>Owls &amp; bats</title><style>p {}</style><script>"<p>no"</script>
        <header>Site</header><nav><a href="/">Home</a></nav><div class="x navbar">Menu</div>
        <p>Owls <b>h</b>unt
        at <a href="night.html#late">late <i>night</i></a>.<!-- no --><a href="#top"></a></p><footer>©</footer>""")
    assert record.text == "Owls & bats\n\nOwls hunt at late night."
    assert record.columns == {
        "title": "Owls & bats",
        "links": ["/", "night.html#late"],
        "anchors": ["Home", "late night"],
    }


@pytest.mark.parametrize(
    ("page", "text"),
    [
        ("<table><tr><td>a<td>b<tr><td>c</table><ul><li>d<li>e</ul>f<br>g", "a b\nc\nd\ne\nf\ng"),
        ("<p>side</p><main><header>Head</header>Body</main>", "Head\nBody"),
        ("<main></main><p>Body", "Body"),
        ("a<nav>Menu</nav>b", "a\nb"),
        ("<nav>Only a menu</nav>", "Only a menu"),
        ("<html><body>before</body></html><p>after", "before\nafter"),
        ('<script src="a.js"/><p>XHTML', "XHTML"),
        ("<title>Owls</title><h1>Owls</h1>hunt", "Owls\nhunt"),
        ("<svg><title>icon</title></svg>hy&shy;phen&nbsp;x", "hyphen x"),
        ("<pre>a\n  b</pre>", "a\nb"),
        ("<font>a<br>" * 500, "\n".join("a" * 500)),
        ("", ""),
        ("<!-- only a comment -->", ""),
        ("a<span class='x NAV'>Menu</span>b<div role=navigation>c<p role=main>d</div>", "d"),
        ("a<span id=navbar>Menu</span>b<place>c</place>&#xFDD1;7;d&#xFDD1;;e", "abcde"),
    ],
)
def test_layout(page, text):
    assert read(page).text == text


@pytest.mark.parametrize(
    ("declared", "actual", "text"),
    [
        ("windows-1251", "cp1251", "Привет"),
        ("Shift_JIS", "cp932", "こんにちは①"),
        ("iso-8859-1", "cp1252", "“café” €5"),
        ("iso-8859-2", "utf-8", "Łódź"),
        ("utf-8", "cp1252", "Grüße"),
        ("no-such", "cp1252", "Grüße"),
        ("utf-8", "utf-16", "Grüße"),
    ],
)
def test_charsets(declared, actual, text):
    assert read(f'<meta charset="{declared}"><p>{text}'.encode(actual)).text == text


def test_the_encoding_flag_wins():
    assert read("<meta charset=koi8-r>Łódź".encode("cp1250"), encoding="cp1250").text == "Łódź"


def test_links_follow_the_base():
    page = '<base href="https://example.org/a/"><a href="b"><img alt="Bee"></a><a href="http://[oops">x</a>'
    assert read(page).columns["links"] == ["https://example.org/a/b", "http://[oops"]
    assert read(page).columns["anchors"] == ["Bee", "x"]


def test_a_link_that_is_left_open_ends_at_the_next():
    assert read("<a href=a><b>one<br>two <a href=b>three</a></b> four").columns["anchors"] == ["one two", "three"]


def test_deep_nesting_is_refused():
    with pytest.raises(MalformedError, match="nested"):
        read("<div>" * 200_000 + "x")


def test_a_very_long_text_is_whole():
    assert len(read("<p>" + "a" * 11_000_000).text) == 11_000_000


def test_known_by_its_start():
    assert registry.sniff(b'<?xml version="1.0"?>\n<!-- a -->\n<!DOCTYPE html>') == "html"
    assert registry.sniff(b"<3 this film") is None
