"""Markdown as JupyterLab shows it, for a student's answers and for the exam bank.

nbconvert's own reads a formula's `|` or `*` as Markdown, gives up on a table with one short row,
fails on a missing picture, and lets an open tag swallow the answers below it.
"""

import html
import mimetypes
import re
from base64 import b64encode
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from bs4 import BeautifulSoup, Comment
from jinja2 import pass_context
from markdown_it import MarkdownIt
from mdit_py_plugins.tasklists import tasklists_plugin
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound

_IN_PARAGRAPH = r"(?:(?!\n\s*\n)(?:\\.|[^\\]))"  # one character, or one escaped
# In order: a block of code or inline code, $$...$$, $...$, an environment, a formula in brackets
# after two backslashes, and an escaped $ or `. Code is matched so that no formula is found in it.
_CODE_OR_FORMULA = re.compile(
    rf"""
    (?P<code> ^[ >]*(?P<fence>```+|~~~+)[^`\n]*\n .*? (?:^[ >]*(?P=fence)|\Z)
            | (?P<ticks>`+) [^\n]+? (?<!`)(?P=ticks)(?!`) )
    | \$\$ {_IN_PARAGRAPH}+? \$\$
    | \$ (?: \{{ [^{{}}\n]* \}} | (?!\$){_IN_PARAGRAPH} )++ \$
    | \\begin\{{(?P<environment>[a-z]*\*?)\}} {_IN_PARAGRAPH}*? \\end\{{(?P=environment)\}}
    | \\(?P<bracketed> \\[(\[] {_IN_PARAGRAPH}*? ) \\(?P<bracket> \\[)\]] )
    | (?P<escaped> \\[$`] )
    """,
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_STAND_IN = "\ue000{}\ue001"  # characters that mean nothing in Markdown
_ADDRESS = re.compile(r"(https?://[^\s$]*[\w/])")
_TAGS = (
    "a|abbr|b|big|blockquote|br|caption|center|cite|code|col|colgroup|dd|del|details|div|dl|dt|em|"
    "figcaption|figure|font|h[1-6]|hr|i|img|input|ins|kbd|li|mark|ol|p|pre|q|s|samp|small|span|"
    "strike|strong|sub|summary|sup|table|tbody|td|tfoot|th|thead|tr|tt|u|ul|var"
)
_OTHER_TAG = re.compile(rf"<(?!/?(?:{_TAGS})(?:\s[^<>]*)?/?>|!--.*?-->)", re.IGNORECASE | re.DOTALL)


@pass_context
def markdown2html(context: Any, source: str) -> str:
    """The filter of nbconvert's templates."""
    attachments = context.get("cell", {}).get("attachments", {})
    folder = context.get("resources", {}).get("metadata", {}).get("path")
    return render(source, attachments, Path(folder) if folder else None)


def render(source: str, attachments: Mapping[str, Any], folder: Path | None = None) -> str:
    """The HTML of a cell, with its pictures in it. `folder` has those that are not pasted."""
    page = _html_of(source)
    # A tag that is not in _TAGS is shown as text. Parsing closes what was left open.
    soup = BeautifulSoup(f"<div>{_OTHER_TAG.sub('&lt;', page)}</div>", "html.parser")
    for tag in soup.find_all():
        tag.attrs = {name: value for name, value in tag.attrs.items() if not name.startswith("on")}
    _link_addresses(soup)
    for image in soup.find_all("img", src=True):
        address = str(image["src"])
        embedded = _embedded(address, attachments, folder)
        if embedded:
            image["src"] = embedded
        elif address.startswith("attachment:"):
            image.replace_with(f"[The picture {unquote(address)} is not in the notebook.]")
    return str(soup)


def _html_of(source: str) -> str:
    """Formulas are set aside while the rest is read as Markdown, and go to MathJax as typed."""
    formulas: list[str] = []

    def set_aside(found: re.Match[str]) -> str:
        if found["code"] or found["escaped"]:
            return found[0]
        formulas.append(found["bracketed"] + found["bracket"] if found["bracket"] else found[0])
        return _STAND_IN.format(len(formulas) - 1)

    def put_back(stand_in: re.Match[str]) -> str:
        return html.escape(formulas[int(stand_in[1])])

    text = re.sub("[\ue000\ue001]", "", source.replace("\r\n", "\n"))
    markdown = MarkdownIt("commonmark", {"highlight": _highlighted})
    markdown.enable(["table", "strikethrough"]).use(tasklists_plugin)
    page = markdown.render(_CODE_OR_FORMULA.sub(set_aside, text))
    return re.sub(_STAND_IN.format(r"(\d+)"), put_back, page)


def _link_addresses(soup: BeautifulSoup) -> None:
    for text in soup.find_all(string=_ADDRESS):
        if isinstance(text, Comment) or text.find_parent(["a", "code", "pre"]):
            continue
        parts: list[Any] = _ADDRESS.split(text)
        for position in range(1, len(parts), 2):  # text and addresses take turns
            link = soup.new_tag("a", href=parts[position])
            link.string = parts[position]
            parts[position] = link
        text.replace_with(*parts)


def _highlighted(code: str, language: str, _: str) -> str:
    try:
        spans = highlight(code, get_lexer_by_name(language), HtmlFormatter(nowrap=True))
    except ClassNotFound:
        return ""
    return f'<pre class="highlight">{spans}</pre>'


def _embedded(address: str, attachments: Mapping[str, Any], folder: Path | None) -> str | None:
    """A pasted picture, or one that was handed in beside the notebook, as part of the page."""
    if address.startswith("attachment:"):
        name = address.removeprefix("attachment:")
        formats = attachments.get(name) or attachments.get(unquote(name)) or {}
        for kind, data in formats.items():
            if data.lstrip().startswith("<"):  # an SVG may be stored as text
                return _data_address(kind, data.encode())
            return f"data:{kind};base64,{data}"
        return None
    if folder is None:
        return None
    # Only the folder's own files are tried, so that an address cannot lead out of it.
    for path in folder.rglob("*.*"):
        kind = mimetypes.guess_type(path)[0] or ""
        if kind.startswith("image/") and path == folder / unquote(address):
            return _data_address(kind, path.read_bytes())
    return None


def _data_address(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{b64encode(content).decode()}"
