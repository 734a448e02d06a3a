"""A register too large to read at once gives the same pages."""

from tests.support.project import links_to
from tests.support.sites import weblinks_after
from tests.tester.history import BLOCKED, GONE, record_check

IN_PARTS = weblinks_after(
    "from weblinks.exporters import paging; from weblinks.exporters.tester import files\n"
    "files._READ_AT_ONCE, paging._PAGES_IN_MEMORY = 3, 0"
)


def test_a_report_made_in_parts_is_the_same(project):
    urls = [f"http://host{number % 3}.example/{number}.htm" for number in range(10)]
    project.scan({"index.html": links_to(*urls, "a.html"), "a.html": links_to(*urls[::2], "index.html")})
    record_check(project.db, dict.fromkeys(urls[::3], GONE) | dict.fromkeys(urls[1::3], BLOCKED), days_ago=1)
    project.run("refs", "merge", 9, 2)
    project.run("report", "--output", "whole")
    project.run("report", "--output", "parts", program=IN_PARTS)
    whole, parts = (
        {file.name: file.read_text(encoding="utf-8").split("<footer")[0] for file in (project.folder / name).iterdir()}
        for name in ("whole", "parts")
    )
    assert parts == whole
    assert urls[9] in parts["WebLinks_Tester_Full.htm"]


def test_each_part_is_freed_without_the_collector(project):
    """With a large register in memory the collector seldom runs, and a part takes 80 MB."""
    counting = weblinks_after(
        "import gc, weakref; from weblinks.exporters.tester import webref_html as html, files\n"
        "gc.disable(); files._READ_AT_ONCE = 3; alive, made = weakref.WeakSet(), html.PlaceHtml\n"
        "def places(report):\n    alive.add(new := made(report))\n    print('alive', len(alive))\n    return new\n"
        "html.PlaceHtml = places"
    )
    project.scan({"index.html": links_to(*(f"http://a.example/{number}" for number in range(20)))})
    printed = project.run("report", program=counting).stdout.splitlines()
    alive = [int(line.split()[1]) for line in printed if line.startswith("alive")]
    assert len(alive) > 20
    assert max(alive) <= 3
