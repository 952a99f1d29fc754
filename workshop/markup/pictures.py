"""Putting the pictures that a cell's text refers to into that text."""

import base64
import io
import re
from collections.abc import Callable, Mapping
from html import unescape
from urllib.parse import unquote

from PIL import Image, ImageOps

from workshop.files import digest

FORM = r"image/(?:png|jpeg|gif|webp|bmp|svg\+xml)"
DATA_ADDRESS = re.compile(rf"data:{FORM};base64,[A-Za-z0-9+/=]*")
SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".tif", ".tiff", ".svg")
MOST_INLINED = 30_000_000  # characters added to one text
MOST_PIXELS = 80_000_000
LONGEST_SIDE = 2000
# Where Markdown or HTML names a picture. Editors leave spaces and brackets in the name.
LINK = re.compile(
    r"""(?P<before>\]\(\s*<)(?P<name>[^<>\n]{1,300})(?=>)
    | (?P<before2>\]\(\s*)(?P<name2>(?:\\[()]|[^()"\n]|\([^()\n]{0,100}\)){1,300}?)(?=\s*[)"])
    | (?P<before3>\bsrc\s*=\s*(?P<quote>["']))(?P<name3>[^\n]{1,300}?)(?=(?P=quote))
    | (?P<before4>\bsrc=|\]:[ ]+)(?P<name4>[^\s<>"']{1,300})""",
    re.VERBOSE,
)


def inline_attachments(markdown: str, attachments: object) -> str:
    """Put a cell's attached pictures, such as a photographed derivation, into its text."""
    if not isinstance(attachments, dict) or not attachments:
        return markdown
    addresses = {_attachment_name(key): _address(forms) for key, forms in attachments.items()}
    return _replace_links(markdown, lambda name: addresses.get(name, ""))


def inline_files(markdown: str, files: Mapping[str, bytes]) -> tuple[str, set[str]]:
    """Do the same for pictures that were handed in as files. Also return which were used."""
    by_name = {name.rpartition("/")[2].casefold(): name for name in files}
    addresses: dict[str, str] = {}

    def find(link: str) -> str:
        # An LMS drops the folders, and their computer may ignore letter case.
        name = link if link in files else by_name.get(re.split(r"[/\\]", link)[-1].casefold())
        if name is None or re.match("https?://", link):
            return ""
        if name not in addresses:
            addresses[name] = file_address(name, files[name])
        return addresses[name]

    text = _replace_links(markdown, find)
    return text, {name for name, address in addresses.items() if address}


def linked_attachments(markdown: str, attachments: Mapping[str, object]) -> list[str]:
    """Return the keys of the attachments that a text shows."""
    links = {_plain(_parts(link)[1]) for link in LINK.finditer(markdown)}
    return [key for key in attachments if _attachment_name(key) in links]


def file_address(name: str, data: bytes) -> str:
    """Return a picture file as an address that holds it, at a screen's size, or else ""."""
    if not name.lower().endswith(SUFFIXES):
        return ""
    if name.lower().endswith(".svg"):
        return as_address("image/svg+xml", data)
    try:
        original = Image.open(
            io.BytesIO(data), formats=["PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF"]
        )
        if original.width * original.height > MOST_PIXELS:
            return ""
        form = "jpeg" if original.format in ("JPEG", "MPO") else "png"
        original.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
        picture = ImageOps.exif_transpose(original) or original  # as the phone was held
        picture.convert("RGB" if form == "jpeg" else "RGBA").save(file := io.BytesIO(), form)
    except Exception:  # each format has errors of its own
        return ""
    return as_address(f"image/{form}", file.getvalue())


def without_pictures(text: str) -> str:
    """Put a short name in place of each picture. Different pictures stay different."""
    return DATA_ADDRESS.sub(lambda found: f"picture-{digest(found[0])[:6]}", text)


def as_address(form: str, data: bytes) -> str:
    return f"data:{form};base64,{base64.b64encode(data).decode()}"


def _replace_links(markdown: str, find: Callable[[str], str]) -> str:
    room = MOST_INLINED

    def replace(link: re.Match[str]) -> str:
        nonlocal room
        before, name = _parts(link)
        address = find(_plain(name))
        room -= len(address)
        return before + address if address and room >= 0 else link[0]

    return LINK.sub(replace, markdown)


def _parts(link: re.Match[str]) -> tuple[str, str]:
    """Return the text before the name, and the name, from whichever form of LINK matched."""
    name = link.lastgroup or "name"
    return link[name.replace("name", "before")], link[name]


def _plain(name: str) -> str:
    """Undo each way of escaping a name. Some editors escape the attachment's key too."""
    return unquote(unquote(unescape(re.sub(r"\\(?=[^\w\s])", "", name)))).strip().removeprefix("./")


def _attachment_name(key: str) -> str:
    return f"attachment:{_plain(key)}"


def _address(forms: object) -> str:
    for form, content in forms.items() if isinstance(forms, dict) else []:
        if re.fullmatch(FORM, form) and isinstance(content, str | list):
            text = content if isinstance(content, str) else "".join(map(str, content))
            if text.lstrip().startswith("<"):  # SVG may be stored as it is
                return as_address(form, text.encode(errors="replace"))
            return f"data:{form};base64,{''.join(text.split())}"
    return ""
