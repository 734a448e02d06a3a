"""What `audit` and `check` share: which problems count, how they are printed, and whether they fail the run."""

import dataclasses
import functools
import io
import os
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from weblinks import atomic
from weblinks.cli._auditing.narrowing import Narrowing
from weblinks.config import Config, read_keys
from weblinks.core.errors import UserError, unknown
from weblinks.core.globs import PathGlobs
from weblinks.core.site.baseline import Identity, baseline_text, parse_baseline
from weblinks.core.site.findings import Severity, severities
from weblinks.core.site.resources import Kind
from weblinks.core.text import counted, decode
from weblinks.exporters.audit.findings import Findings, gather_findings
from weblinks.exporters.terminal import harmless, print_json, print_verbatim
from weblinks.project import SETTINGS_FILE
from weblinks.store.inventory import links
from weblinks.store.reports.changes import Changes, Mark

FORMATS = ("text", "json", "csv", "markdown", "junit", "sarif", "github")

_OPTIONS = (
    click.option("--base-url", metavar="URL", help="Where the folder is published."),
    click.option("--exclude", multiple=True, metavar="GLOB", help="Neither read nor judge these paths."),
    click.option("--only", multiple=True, metavar="GLOB", help="Only the problems from or to these files."),
    click.option("--ignore", multiple=True, metavar="URL", help="Ignore problems with this URL; * is a wildcard."),
    click.option(
        "--portable", is_flag=True, help="Also find what breaks when the folder is moved or opened from disk."
    ),
    click.option("--severity", multiple=True, metavar="KIND=LEVEL", help="Make a kind an error, a warning, or off."),
    click.option(
        "--fail-on",
        multiple=True,
        metavar="KIND,...",
        help="Also fail on these: moved, unsure, warning, ... With `new`, fail only on what is new.",
    ),
    click.option("--baseline", type=Path, metavar="FILE", help="Leave out the problems that FILE lists."),
    click.option("--write-baseline", type=Path, metavar="FILE", help="List today's problems in FILE, and pass."),
    click.option("--format", "form", type=click.Choice(FORMATS), default="text", help="[default: text]"),
    click.option("--output", type=Path, metavar="FILE", help="Write the findings to FILE, in UTF-8."),
    click.option("-v", "--verbose", is_flag=True, help="Every place of every problem."),
    click.option("-q", "--quiet", is_flag=True, help="Nothing but the exit status."),
)


@dataclass
class FindingsOptions:
    """Holds the options that choose, print and weigh the findings of `audit` and `check`."""

    base_url: str | None
    exclude: tuple[str, ...]
    only: tuple[str, ...]
    ignore: tuple[str, ...]
    portable: bool
    severity: tuple[str, ...]
    fail_on: tuple[str, ...]
    baseline: Path | None
    write_baseline: Path | None
    form: str
    output: Path | None
    verbose: bool
    quiet: bool

    def __post_init__(self) -> None:
        """Refuses a bad file now, and not after half an hour of checking."""
        self.narrowing = Narrowing()
        self._failing = {name.strip().lower().replace("-", "_") for each in self.fail_on for name in each.split(",")}
        if self.output and (self.output.is_dir() or not self.output.absolute().parent.is_dir()):
            raise UserError(f"--output takes a file in a folder that exists, not {self.output}.")
        self._known = _read_baseline(self.baseline) if self.baseline else None
        if file := self.write_baseline:
            if self.baseline:
                raise UserError("Give --baseline or --write-baseline, not both.")
            if not file.absolute().parent.is_dir():
                raise UserError(f"There is no folder {file.parent} to write the baseline in.")
            if file.exists() and file.stat().st_size and "weblinks_baseline" not in decode(file.read_bytes()).content:
                raise UserError(f"{file} is not a baseline, and is left as it is. Name another file.")

    def applied_to(self, config: Config) -> Config:
        """These options add to the settings' lists and table, where `--set` would replace them."""
        if bad := [pair for pair in self.severity if "=" not in pair]:
            raise UserError(f"--severity takes KIND=error, KIND=warning or KIND=off, not {bad[0]!r}.")
        pairs = dict(pair.split("=", 1) for pair in self.severity)
        keys: dict[str, Any] = read_keys(None, {"severity": pairs, "ignore": self.ignore})
        return dataclasses.replace(
            config,
            exclude=config.exclude + self.exclude,
            ignore=config.ignore + keys["ignore"],
            portable=config.portable or self.portable,
            severity=self._with_failures(config.severity | keys["severity"]),
        )

    def _with_failures(self, chosen: Mapping[str, Any]) -> dict[str, Any]:
        names, known = self._failing - {""}, [*map(str, Kind), "error", "warning", "new"]
        if bad := sorted(names.difference(known)):
            raise unknown("value of --fail-on", bad[0], known)
        return {kind: "error" if names & {kind, level} else level.value for kind, level in severities(chosen).items()}

    def findings(self, config: Config, since: Mark, *, webrefs: bool = False) -> Findings:
        """Marks what is new `since` that point in the history of the store."""
        only = [_in_site(pattern, config.root) for pattern in self.only]
        narrowed = functools.partial(self.narrowing.problems, config) if self.narrowing.is_partial(config) else None
        findings = gather_findings(config, only=only, webrefs=webrefs, baseline=self._known, narrowed=narrowed)
        if only and not findings.entries:
            globs = PathGlobs(only)
            if not any(each.path in globs for each in links.resources()):
                self.say(harmless(f"No file of the site matches --only {' '.join(only)}."))
        if since.run:
            return findings.marked(Changes(since).is_new)
        if "new" not in self._failing:
            return findings
        self.say("There is no earlier run to compare with, so every error counts as new.")
        return findings.marked(lambda _: True)

    def wants_only_status(self, config: Config) -> bool:
        """Tells whether the counts of the stored problems are enough, so that the problems need not be read."""
        is_chosen = self.only or self.narrowing.pages or self.baseline or self.write_baseline or config.ignore
        return not (self.prints or is_chosen or config.portable or "new" in self._failing)

    @property
    def prints(self) -> bool:
        return bool(self.output) or not self.quiet

    @contextmanager
    def printing(self) -> Iterator[None]:
        """Sends what the block prints to the file of --output, if there is one."""
        if not self.output:
            yield
            return
        with redirect_stdout(io.StringIO()) as printed:
            yield
        atomic.write_file(self.output, printed.getvalue().encode(errors="backslashreplace"))

    def print(self, findings: Findings, config: Config, **beside: object) -> None:
        """`beside` is added to the JSON form."""
        if not self.prints:
            return
        from weblinks.exporters.audit import ci_formats, findings_text
        from weblinks.exporters.audit.places import Places

        findings, everything = self._placed(findings, config), self.verbose
        match self.form:
            case "json":
                print_json(ci_formats.json_document(findings) | beside)
            case "csv":
                print_verbatim(ci_formats.csv_document(findings))
            case "junit":
                sys.stdout.write(ci_formats.junit_document(findings))
            case "sarif":
                file = click.get_current_context().params["config"] or config.plugin_folder / SETTINGS_FILE
                settings = _prefix(file.parent) + file.name
                print_json(ci_formats.sarif_document(findings, _prefix(config.root), settings, everything=everything))
            case "github":
                print("\n".join(ci_formats.github_lines(findings, _prefix(config.root), everything=everything)))
            case "markdown":
                print("\n".join(findings_text.markdown_lines(findings, everything=everything)))
            case _:
                places = Places(config.root, from_here=bool(config.paths or self.narrowing.pages))
                click.echo("\n".join(findings_text.text_lines(findings, places, _paint, everything=everything)))

    def _placed(self, findings: Findings, config: Config) -> Findings:
        if not findings.entries or not (config.sources or config.paths or self.narrowing.pages):
            return findings
        from weblinks.cli._auditing import places
        from weblinks.exporters.audit.source_places import SourcePlaces

        is_annotation, root = self.form in ("sarif", "github"), config.root
        from_here = root if (config.paths or self.narrowing.pages) and not is_annotation else None
        # An annotation's path is written after the prefix.
        start = from_here or ((root if root and _prefix(root) else _top()) if is_annotation else Path.cwd())
        moved = SourcePlaces(config, start, self.say).moved
        findings = dataclasses.replace(findings, entries=list(map(moved, findings.entries)))
        return places.from_here(findings, from_here) if from_here else findings

    def has_failures(self, findings: Findings) -> bool:
        errors = (each for each in findings.entries if each.severity is Severity.ERROR)
        return any(each.new or "new" not in self._failing for each in errors)

    def fails(self, findings: Findings) -> bool:
        """Tells whether the findings fail the run. With --write-baseline they are written down instead."""
        if self.write_baseline is None:
            return self.has_failures(findings)
        atomic.write_file(self.write_baseline, baseline_text(findings.problems).encode())
        self.say(f"Wrote {counted(sum(findings.count_by_kind().values()), 'problem')} to {self.write_baseline}.")
        return False

    def say(self, *lines: str) -> None:
        if not self.quiet:
            print(*lines, sep="\n", file=sys.stderr)


def with_findings_options(verb: Callable[..., None]) -> Callable[..., None]:
    """Adds the options, and passes them to `verb` as its `options` argument."""

    @functools.wraps(verb)
    def run(**arguments: Any) -> None:
        options = FindingsOptions(
            **{field.name: arguments.pop(field.name) for field in dataclasses.fields(FindingsOptions)}
        )
        verb(options=options, **arguments)

    return functools.reduce(lambda inner, option: option(inner), reversed(_OPTIONS), run)


def _read_baseline(file: Path) -> Counter[Identity]:
    if not file.exists():
        raise UserError(f"There is no baseline {file}. Make one with --write-baseline.")
    try:
        return parse_baseline(decode(file.read_bytes()).content)
    except ValueError as error:
        raise UserError(f"{file} is not a baseline: {error}. Make one with --write-baseline.") from None


def _in_site(pattern: str, root: Path | None) -> str:
    """Turns a path as the shell completes it, `site/news`, into the site's own, `news`."""
    typed = Path(os.path.abspath(pattern.replace("\\", "/")))
    if root and not Path.cwd().is_relative_to(root) and typed.is_relative_to(root):
        first = pattern.replace("\\", "/").partition("/")[0]
        if first in ("", ".", "..") or Path(first).is_absolute() or not os.path.exists(root / first):
            return "/" + typed.relative_to(root).as_posix()
    return pattern


def _top() -> Path:
    from weblinks import git

    return Path(os.environ.get("GITHUB_WORKSPACE") or git.top_of(Path.cwd()) or Path.cwd()).resolve()


def _prefix(root: Path | None) -> str:
    """Returns the way from the repository's top to the root: annotations name files from there."""
    if root and root.resolve().is_relative_to(top := _top()):
        return "".join(name + "/" for name in root.resolve().relative_to(top).parts)
    return ""


def _paint(text: str, colour: str) -> str:
    return text if os.environ.get("NO_COLOR") else click.style(text, fg=colour)
