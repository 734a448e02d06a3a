"""Writes a site like our first user's: old-style HTML, 2.6 million links, 97,500 of them to 12,300 outside URLs.

    python -m benchmarks.old_site FOLDER [--scale 1] [--seed 1]

The same seed gives the same site. Its outside URLs are under the reserved domain `.example`. Its accents are entities,
because lychee skips a page that is not UTF-8.
"""

import argparse
import itertools
import random
from collections.abc import Sequence
from pathlib import Path

PAGES, LINKS, WEB_LINKS, URLS = 40_000, 2_600_000, 97_500, 12_300
SECTIONS = ("Abstracts", "Authors", "BookSummaries", "Notes", "Papers")
WORDS = "identity person memory animal brain thought matter form survival soul caf&eacute; theory of the and".split()  # noqa: SIM905
_FIXED_LINKS = 5  # in each page's head and foot


def path_of(number: int) -> str:
    section = SECTIONS[number % len(SECTIONS)]
    return f"{section}/{section}_{number // 1000}/{section[:-1]}_{number}.htm" if number else "index.htm"


def outside_urls(count: int, origins: Sequence[str], rng: random.Random) -> list[str]:
    chosen = rng.choices(origins, [1 / (rank + 1) for rank in range(len(origins))], k=count)
    return [f"{origin}/{rng.choice(WORDS[:9])}/{number}.html" for number, origin in enumerate(chosen)]


def page(number: int, targets: list[int], urls: list[str], rng: random.Random) -> str:
    up = "../../" if number else ""
    hrefs = list(urls)
    for target in targets:
        luck = rng.random()
        fragment = f"#Part{rng.randint(1, 4 if luck > 0.001 else 9)}" if luck < 0.15 else ""
        hrefs.append(up + path_of(target).replace(".htm", ".HTM" if luck > 0.9995 else ".htm") + fragment)
    rng.shuffle(hrefs)
    rows = [f'<LI>{" ".join(rng.choices(WORDS, k=8))} <A HREF="{href}">{rng.choice(WORDS)}</A>' for href in hrefs]
    parts = [f'<H3><A NAME="Part{n + 1}"></A>Part {n + 1}</H3><UL>\r\n' + "\r\n".join(rows[n::4]) for n in range(4)]
    return (
        f"<HTML><HEAD><TITLE>{rng.choice(WORDS).title()} {number}</TITLE>\r\n"
        f'<LINK REL=stylesheet HREF="{up}style.css"></HEAD>\r\n'
        f'<BODY BACKGROUND="{up}paper.gif"><TABLE BORDER=1><TR><TD><FONT FACE=Arial SIZE=2>\r\n'
        + "</UL>\r\n".join(parts)
        + f'</UL></TABLE><P><A HREF="#Part1">Top</A> <A HREF="{up}index.htm">Home</A>\r\n'
        '<A HREF="mailto:owner@site.example">Write</A></BODY></HTML>\r\n'
    )


def write_site(root: Path, scale: float = 1, seed: int = 1, origins: Sequence[str] = ()) -> None:
    rng = random.Random(seed)
    pages, links, web_links, urls = (round(each * scale) for each in (PAGES, LINKS, WEB_LINKS, URLS))
    outside = outside_urls(urls, origins or [f"http://www.host{n}.example" for n in range(urls // 5 + 1)], rng)
    outside_of: list[list[str]] = [[] for _ in range(pages)]
    for url in outside + rng.choices(outside, [1 / (n + 5) for n in range(urls)], k=web_links - urls):
        rng.choice(outside_of).append(url)
    # A few pages hold many links, and a few are linked from everywhere.
    sizes = [rng.lognormvariate(0, 1) for _ in range(pages)]
    share = (links - web_links - _FIXED_LINKS * pages) / sum(sizes)
    ends = [round(total * share) for total in itertools.accumulate(sizes)]
    popularity = list(itertools.accumulate(1 / (n + 100) for n in range(pages)))
    for number, (start, end) in enumerate(itertools.pairwise([0, *ends])):
        targets = rng.choices(range(pages), cum_weights=popularity, k=end - start)
        file = root / path_of(number)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(page(number, targets, outside_of[number], rng).encode("ascii"))
    (root / "style.css").write_text("body { color: black }\n")
    (root / "paper.gif").write_bytes(b"GIF89a")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--scale", type=float, default=1)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    write_site(options.folder, options.scale, options.seed)
