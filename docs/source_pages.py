"""An mdBook preprocessor. A file outside docs/ that the manual links to becomes a page of the site, so that the link works there too."""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

DOCS: Path = Path(__file__).resolve().parent
CHECKOUT: Path = DOCS.parent
LANGUAGES: dict[str, str] = {".h": "c", ".c": "c", ".hpp": "cpp", ".cpp": "cpp", ".rs": "rust", ".toml": "toml", ".py": "python"}
# A block of code, which is left as it is, or the file in a link to one.
LINK: re.Pattern[str] = re.compile(r"(?ms)^```.*?^```|(?<=\]\()(?P<file>[^():#\s]+)(?=[#)])")

Item = dict[str, Any]


def page_of(path: Path) -> str:
    return "source-" + re.sub(r"\W", "-", path.relative_to(CHECKOUT).as_posix()) + ".md"


def relinked(text: str, folder: Path, linked: list[Path]) -> str:
    """`text`, whose links are relative to `folder`, with links for the site. Adds the files that need pages to `linked`."""

    def replace(link: re.Match[str]) -> str:
        if link["file"] is None:
            return link[0]
        path: Path = (folder / link["file"]).resolve()
        if path == DOCS / "README.md":
            return "index.md"
        if path.is_relative_to(DOCS):
            return path.relative_to(DOCS).as_posix()
        if not path.exists():
            sys.exit(f"The manual links to {path}, which doesn't exist.")
        if path not in linked:
            linked.append(path)
        return page_of(path)

    return LINK.sub(replace, text)


def source_page(path: Path, linked: list[Path]) -> Item:
    name: str = path.relative_to(CHECKOUT).as_posix()
    if path.is_dir():
        files: list[str] = sorted(file.name for file in path.iterdir() if file.suffix in LANGUAGES)
        content: str = relinked(f"# `{name}`\n\n" + "".join(f"- [`{file}`]({file})\n" for file in files), path, linked)
    elif path.suffix == ".md":
        content = relinked(path.read_text(encoding="utf-8"), path.parent, linked)
    else:
        content = f"# `{name}`\n\n`````{LANGUAGES.get(path.suffix, 'text')}\n{path.read_text(encoding='utf-8')}`````\n"
    return {"Chapter": {"name": name, "content": content, "path": page_of(path), "sub_items": [], "parent_names": []}}


def chapters(items: list[Item | str]) -> Iterator[Item]:
    for item in items:
        if isinstance(item, dict) and "Chapter" in item:
            yield item["Chapter"]
            yield from chapters(item["Chapter"]["sub_items"])


def main() -> None:
    _, book = json.load(sys.stdin)
    linked: list[Path] = []
    for chapter in chapters(book["items"]):
        chapter["content"] = relinked(chapter["content"], DOCS, linked)
    # The list grows while it is read, as a page can link to more files.
    pages: list[Item] = [source_page(path, linked) for path in linked]
    book["items"] += [{"PartTitle": "Source files"}, *sorted(pages, key=lambda page: page["Chapter"]["name"])]
    json.dump(book, sys.stdout)


# With arguments, mdBook asks whether a renderer is supported, and all are.
if len(sys.argv) == 1:
    main()
