"""Fails if the manual's site lacks a page, or has a link to a missing file or anchor. Its arguments are docs/ and the site."""

import sys
from collections.abc import Iterator
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urlsplit


class Page(HTMLParser):
    def __init__(self, path: Path) -> None:
        super().__init__()
        self.anchors: set[str] = set()
        self.links: list[str] = []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.anchors.update(value for name, value in attrs if name == "id" and value)
        self.links.extend(value for name, value in attrs if name in ("href", "src") and value)


def faults(docs: Path, site: Path) -> Iterator[str]:
    for source in sorted(docs.glob("*.md")):
        if source.stem not in ("README", "SUMMARY") and not (site / f"{source.stem}.html").exists():
            yield f"{source} isn't listed in SUMMARY.md"
    # The page for printing repeats all the others, and that for a missing page can be served from any address.
    pages: dict[str, Page] = {path.name: Page(path) for path in site.glob("*.html") if path.stem not in ("print", "404")}
    for name, page in sorted(pages.items()):
        for link in map(urlsplit, page.links):
            target: str = unquote(link.path) or name
            if link.scheme or link.netloc:
                continue
            if not (site / target).is_file():
                yield f"{name}: there is no {target}"
            elif link.fragment and target in pages and unquote(link.fragment) not in pages[target].anchors:
                yield f"{name}: {target} has no #{link.fragment}"


sys.exit("\n".join(faults(Path(sys.argv[1]), Path(sys.argv[2]))) or None)
