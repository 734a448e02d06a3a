"""Turns the tokens of sources into links, in new files or generated pages: the sources themselves are only read."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from weblinks import atomic
from weblinks.config import Config
from weblinks.core.edits import Splice, applied, digest, patch_of
from weblinks.core.errors import UserError
from weblinks.core.formats.table import PAGE_EXTENSIONS
from weblinks.core.sources.tokens import TokenDecoder
from weblinks.core.sources.url_to_token import TokenRegister
from weblinks.core.text import Text, counted
from weblinks.core.urls.whatwg import disk_name
from weblinks.sources import locating, mapping, provenance, writer
from weblinks.sources.contents import Contents, FileContents, read
from weblinks.sources.reserving import configured_sources
from weblinks.sources.source import Passage, Source, has_no_links, shown_path
from weblinks.store.connection import open_store, store_folder
from weblinks.store.sources import decoded_files, source_map
from weblinks.store.sources.journal import Change
from weblinks.store.sources.source_map import STANDARD_INPUT, TokenUse


class Decoder:
    """Maps what it reads, which is how an unknown ID is recorded with its place. Works on the open store."""

    def __init__(self, config: Config, new_page: Callable[[], TokenDecoder]) -> None:
        self._config, self._new_page = config, new_page
        self.uses: list[TokenUse] = []

    def stream(self, sources: Sequence[Source]) -> Iterator[bytes]:
        """Decodes all the sources as one page. Print nothing before the last, since it may yet refuse their tokens."""
        page = self._new_page()
        for contents in self._read(sources):
            if isinstance(contents, FileContents):
                yield _whole(contents, page)
            else:
                yield from (_joined([each], page) + b"\n" for each in contents.passages if each.text.content)

    def pages(
        self, sources: Sequence[Source], folder: Path, suffix: str | None, kept: Iterable[Path]
    ) -> dict[Path, bytes]:
        """Returns the files for that folder. It refuses if any would be one of `kept`, or two would have one name."""
        bases = [each.base for each in sources if each.kind == "file"]
        common = Path(os.path.commonpath(bases)) if bases else folder
        protected = {_identity(each) for each in kept} - {None}
        real_folder = folder.resolve()
        outputs: dict[Path, bytes] = {}
        for contents in self._read(sources):
            for name, data in self._files(contents, common, suffix):
                path = Path(os.path.realpath(folder / disk_name(name).lstrip("/")))
                if _identity(path) in protected:
                    raise UserError(f"Decoding would overwrite {shown_path(path)}. Name another folder with --output.")
                if not path.parent.is_relative_to(real_folder):
                    raise UserError(f"{contents.name}: the page {name} would lie outside {folder}.")
                if outputs.setdefault(path, data) is not data:
                    raise UserError(f"{contents.name}: two rows or files would become {name}. Each needs its own.")
        return outputs

    def patches(self, pages: Sequence[Source]) -> list[Change]:
        """Returns the changes that decode generated pages where they lie."""
        changes = []
        for contents in self._read(pages, generated=pages):
            if edits := self._new_page().edits(contents.passages[0].text):
                changes += contents.changes({0: edits})
        return changes

    def _files(self, contents: Contents, common: Path, suffix: str | None) -> Iterator[tuple[str, bytes]]:
        source = contents.source
        if isinstance(contents, FileContents) and not source.page:
            name = source.path.relative_to(common if source.kind == "file" else source.base)
            yield (name.with_suffix(suffix) if suffix else name).as_posix(), _whole(contents, self._new_page())
            return
        width = len(source.columns)
        for start in range(0, len(contents.passages), width):
            row = contents.passages[start : start + width]
            yield row[0].page or f"{source.table}/{row[0].key}{suffix or '.html'}", _joined(row, self._new_page())

    def _read(self, sources: Sequence[Source], generated: Sequence[Source] | None = None) -> Iterator[Contents]:
        """A generated page only repeats the uses of its source, so it stays off the map."""
        folder, mapped = store_folder().resolve(), list[TokenUse]()
        unmapped = set(_generated(sources, self._config) if generated is None else generated)
        for contents in map(read, sources):
            uses = mapping.uses_in(contents, folder)
            self.uses += uses
            if contents.source not in unmapped:
                mapped += uses + mapping.typed_uses_in(contents, folder)
            yield contents
        provenance.require_own_tokens(self._config, sources, self.uses)
        provenance.require_some_known(self.uses, self._new_page().links)
        mapping.record([each for each in sources if each not in unmapped], mapped)


def _generated(given: Sequence[Source], config: Config) -> list[Source]:
    """Where the sources are known to be elsewhere, in the settings or in a table, any other page is made from them."""
    if not (pages := [each for each in given if _is_page(each)]):
        return []
    configured, mapped = list(configured_sources(config)), locating.remembered(config)
    known = {each.path for each in (*configured, *mapped)}
    are_elsewhere = configured or any(each.kind != "file" for each in mapped)
    return [each for each in pages if are_elsewhere and each.path not in known]


def pages_to_decode(given: Sequence[Source], kept: Iterable[Path], say: locating.Say) -> list[Source]:
    """Returns the HTML pages among those files that are not one of `kept`, under whatever name."""
    protected, pages = {_identity(each) for each in kept}, []
    for page in filter(_is_page, given):
        if _identity(page.path) in protected:
            say(f"Skipped: {shown_path(page.path)} is a source.")
        elif not has_no_links(page.path):
            say(f"Skipped: {shown_path(page.path)} is a symbolic link.")
        else:
            pages.append(page)
    if not pages:
        raise UserError(
            "--in-place takes generated HTML pages, and never a source. If the map has such pages as sources, name the "
            "real ones in weblinks.toml and run `weblinks map`."
        )
    return pages


def _is_page(source: Source) -> bool:
    return source.kind == "file" and source.path.suffix.lower() in PAGE_EXTENSIONS


def write_pages(pages: Mapping[Path, bytes], folder: Path, *, overwrite: bool) -> list[Path]:
    """Writes the pages that differ, so that the others keep their dates and are not uploaded again.

    A file that we never wrote is replaced only with `overwrite`. Such a file, or one of ours that someone has changed,
    goes through the journal so that `undo` can bring it back. Those are returned.
    """
    ours, plain, changes = decoded_files.digests(pages), {}, []
    for path, data in pages.items():
        old = path.read_bytes() if path.is_file() else None
        if old == data:
            continue
        if old is None or digest(old) == ours.get(path):
            plain[path] = data
        else:
            changes.append(Change(path, patch_of(old, [Splice(0, old, data)])))
    if (foreign := [each.path for each in changes if each.path not in ours]) and not overwrite:
        others = f" and {counted(len(foreign) - 1, 'other file')}" if len(foreign) > 1 else ""
        raise UserError(
            f"Decoding would replace {shown_path(foreign[0])}{others}, which it is not known to have written. Nothing "
            "was written. Name another folder, or add --overwrite this once: after that, those files are its own."
        )
    if changes:
        writer.write("decode", changes, root=folder)
    # Before they are written, or a kill would leave pages of ours that the next run refuses to replace.
    decoded_files.remember({path: ours.get(path, b"") for path in plain})
    atomic.write_generated(plain)
    decoded_files.remember({path: digest(data) for path, data in pages.items()})
    return [each.path for each in changes]


def vet_text(text: Text, register: TokenRegister, db: Path) -> list[TokenUse]:
    """Refuses another store's tokens in a text that is no file of ours. Records and returns its unknown ones."""
    uses = mapping.passage_uses(STANDARD_INPUT, Passage(text))
    foreign = [use for use in uses if use.id in register.doubtful]
    unknown = [use for use in uses if use.id not in register.links]
    if foreign or unknown:
        with open_store(db):
            provenance.refuse_foreign(foreign)
            source_map.add(unknown)
    return unknown


def _whole(contents: FileContents, page: TokenDecoder) -> bytes:
    return contents.edited({index: page.edits(each.text) for index, each in enumerate(contents.passages)})


def _joined(passages: Sequence[Passage], page: TokenDecoder) -> bytes:
    """Returns the cells of one row, a line apart."""
    texts = [applied(each.text.content, page.edits(each.text)) for each in passages if each.text.content]
    return passages[0].text._replace(content="\n".join(texts)).encode()


def _identity(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino
