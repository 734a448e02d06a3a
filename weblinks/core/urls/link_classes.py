"""The three classes of link, each with its own limit on connections."""

from collections.abc import Collection
from enum import IntEnum
from functools import lru_cache

from weblinks.core.urls.parts import url_parts

STATIC_EXTENSIONS = frozenset(
    """
    7z aac aif aiff apk avi avif bmp bz2 csv css deb djvu dmg doc docx dvi eps epub exe flac flv gif gz ico iso jar
    jpeg jpg js m4a m4v mid midi mkv mobi mov mp3 mp4 mpeg mpg msi odp ods odt oga ogg ogv otf pdf png pps ppsx ppt pptx
    ps ra ram rar rm rpm rtf svg swf tar tgz tif tiff ttf txt wav webm webp wma wmv woff woff2 xls xlsx xz zip
    """.split()  # noqa: SIM905
)


class LinkClass(IntEnum):
    PAGE = 1
    STATIC = 2
    FTP = 3


@lru_cache(maxsize=512)
def extension_of(url: str) -> str:
    _, dot, extension = url_parts(url).path.rpartition("/")[2].partition(";")[0].rpartition(".")
    return extension.lower() if dot else ""


def static_extensions(extra: Collection[str]) -> frozenset[str]:
    return STATIC_EXTENSIONS | {each.lower().lstrip("*.") for each in extra}


def link_class(url: str, static: Collection[str]) -> LinkClass:
    if url.startswith("ftp:"):
        return LinkClass.FTP
    return LinkClass.STATIC if extension_of(url) in static else LinkClass.PAGE
