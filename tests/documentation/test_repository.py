"""Documentation is judged in its repository, as GitHub shows it."""

import re
import shutil

import pytest

from tests.support.project import CHECKOUT
from tests.support.web import GONE, NETWORK, OK

LOOPBACK = f'allow_networks = ["{NETWORK}"]\nhost_interval = 0\n'


def test_links_lead_anywhere_in_the_repository(repository):
    good = (
        "../README.md#top-1 /src/a.py#L3 /docs/b.md ../docs/b.md#b ../src/ .. ../#top ../../../issues/3 ../.github/x.md"
    )
    bad = "../README.md#gone /b.md ../../outside.md ../Src/a.py ../#gone"
    lines = [f"[a]({href})" for href in f"{bad} {good}".split()]
    repository.put(
        {"README.md": "# Top\n# Top\n[a](unjudged.md)", "src/a.py": "", ".github/x.md": "", "../outside.md": ""}
    )
    repository.put({"docs/a.md": "\n".join(lines), "docs/b.md": "# B", "docs/unused.png": ""})
    assert repository.found("audit", "docs") == [("a.md", line, href) for line, href in enumerate(bad.split(), 1)]
    assert repository.column("SELECT DISTINCT kind FROM problems ORDER BY 1") == ["missing_file", "missing_fragment"]
    (repository.folder / "src/a.py").unlink()
    assert ("a.md", 7, "/src/a.py#L3") in repository.found("audit")


def test_what_git_ignores_is_not_read_even_without_a_repository(repository):
    repository.put({"a.md": "[a](gone.md)", "node_modules/x/a.md": "[a](b.md)", "site/index.html": "<a href=x>"})
    assert repository.found("audit", ".") == [("a.md", 1, "gone.md")]
    assert repository.db.exists()
    shutil.rmtree(repository.folder / ".git")
    assert repository.found("audit", ".") == [("a.md", 1, "gone.md")]


@pytest.mark.parametrize("is_in_git", [True, False])
def test_a_repository_within_the_folder_ignores_its_own_files(repository, is_in_git):
    broken = "[a](gone.md)"
    repository.put({"inner/.gitignore": "made/", "inner/a.md": broken, "inner/made/a.md": broken, "made/a.md": broken})
    repository.git("init", "inner")
    if not is_in_git:
        shutil.rmtree(repository.folder / ".git")
        (repository.folder / ".gitignore").unlink()
    assert [page for page, *_ in repository.found("audit", ".")] == ["inner/a.md", "made/a.md"]


def test_a_template_among_the_texts_does_not_make_a_site(repository):
    repository.put(
        {f"docs/{name}.md": "" for name in "bcde"} | {"docs/a.md": "[b](b.html)", "docs/theme/main.html": ""}
    )
    assert repository.found("audit", "docs", fields=("page", "suggestion")) == [("a.md", "b.md")]


def test_a_site_of_html_has_its_texts_read_only_on_request(repository):
    repository.put({"site/index.html": "<a href=a.md#gone>", "site/a.md": "[a](gone.htm)"})
    assert repository.found("audit", "site") == []
    assert repository.found("audit", "--set", "texts=*.md") == [("a.md", 1, "gone.htm"), ("index.html", 1, "a.md#gone")]


def test_files_are_named_from_the_current_folder_and_leave_no_store(repository):
    repository.put({"README.md": "[a](docs/B.md)", "docs/a.md": "\n[a](b.md#x)", "docs/b.md": "[a](unjudged.md)"})
    docs = repository.folder / "docs"
    found = repository.found("audit", "a.md", "../README.md", cwd=docs, fields=("page", "target", "suggestion"))
    assert found == [("../README.md", "B.md", "docs/b.md"), ("a.md", "b.md", None)]
    annotations = repository.run("audit", "a.md", "../README.md", "--format", "github", cwd=docs, status=1).stdout
    assert re.findall(r"file=(\S+),title", annotations) == ["README.md,line=1", "docs/a.md,line=2"]
    assert not list(repository.folder.parent.rglob("weblinks.db"))
    assert "no file or folder gone.md" in repository.run("audit", "README.md", "gone.md", status=2).stderr


def test_a_named_page_is_judged_within_its_site(repository):
    repository.configure('root = "site"')
    repository.put({"site/index.html": "<a href=unjudged>", "site/a/b.html": "<a href=/index.html><a href=/gone>"})
    assert repository.found("audit", "site/a/b.html") == [("site/a/b.html", 1, "/gone")]


def test_checking_files_keeps_the_inventory_and_the_rulings_of_the_site(repository, web):
    host = web.add(lambda request: GONE if "gone" in request.path else OK)
    repository.configure(f'root = "site"\n{LOOPBACK}')
    repository.put({"site/index.html": f"<a href={host.url('/gone-ruled')}><a href={host.url('/gone-elsewhere')}>"})
    repository.put({"README.md": f"{host.url('/gone-ruled')} {host.url('/gone')}"})
    repository.run("audit", "-q")
    repository.run("refs", "set", "1", "--manual-ok")
    assert repository.found("check", "README.md") == [("README.md", 1, host.url("/gone"))]
    assert repository.column("SELECT DISTINCT page FROM raw_links") == ["index.html"]


def test_markdown_is_mended_and_undone(repository):
    text = "[a](Guide/A.md#Nowhere) [b](GUIDE/a.md#one) `[c](GUIDE/a.md#one)` [d](../readme.md)\r\n"
    repository.put({"docs/index.md": text, "docs/guide/a.md": "# One", "README.md": ""})
    repository.run("audit", "docs", status=1)
    repository.run("fix", "--write")
    mended = text.replace("GUIDE", "guide", 1).replace("readme", "README")
    assert (repository.folder / "docs/index.md").read_bytes().decode() == mended
    repository.run("undo")
    assert (repository.folder / "docs/index.md").read_bytes().decode() == text


def test_since_judges_the_links_that_the_branch_added(repository, web):
    asked = []
    host = web.add(lambda request: asked.append(request.path) or (GONE if "gone" in request.path else OK))
    old, moved, dropped, new, draft = (
        host.url(f"/gone-{name}") for name in ("old", "moved", "dropped", "new", "draft")
    )
    repository.configure(LOOPBACK)
    repository.put({"a.md": f"{old}\n{dropped}", "b.md": moved})
    repository.commit()
    repository.git("branch", "change")
    repository.put({"a.md": old})
    repository.commit()
    repository.git("switch", "change")
    assert repository.found("check", ".", "--since", "main") == []
    repository.git("mv", "b.md", "c.md")
    repository.put({"a.md": f"{old}\n{dropped}\n{new}\n{host.url('/fine')}"})
    repository.commit()
    repository.put({"d.md": draft})
    repository.db.unlink()
    assert repository.found("check", ".", "--since", "main") == [("a.md", 3, new), ("d.md", 1, draft)]
    assert {path for path in asked if "gone" in path} == {"/gone-new", "/gone-draft"}
    assert "cannot find the commit typo" in repository.run("check", "--since", "typo", status=2).stderr


def test_the_commit_hook_passes_the_files_that_it_chooses(repository):
    hook = dict(re.findall(r"(\w+): (.*)", (CHECKOUT / ".pre-commit-hooks.yaml").read_text()))
    files = {"a.MD": "[a](gone)", "b.rst": ".. image:: gone", "c.ipynb": '{"cells": []}', "d.py": ""}
    repository.put(files)
    chosen = [name for name in files if re.search(hook["files"], name)]
    assert repository.found(*hook["entry"].split()[1:], *chosen) == [("a.MD", 1, "gone"), ("b.rst", 1, "gone")]


def test_named_files_lead_to_their_project_but_not_to_its_plugins(repository):
    repository.put({"docs/a.md": "[a](gone.md) [b](known.md)", "trap.py": "open('ran', 'w')"})
    repository.configure('ignore = ["known.md"]\nplugins = ["trap.Trap"]')
    outside = repository.folder.parent
    assert repository.found("audit", "repository/docs/a.md", cwd=outside) == [("repository/docs/a.md", 1, "gone.md")]
    assert "its plugins" in repository.run("check", "repository/docs/a.md", cwd=outside, status=1).stderr
    assert repository.db.exists()
    assert [each.name for each in outside.iterdir()] == ["repository"]


@pytest.mark.parametrize(
    ("settings", "whole", "part"), [('paths = ["a.md", "docs"]', (), "c.md"), ("", ("a.md", "docs"), "a.md")]
)
def test_a_check_of_fewer_files_does_not_make_old_faults_new(repository, settings, whole, part):
    repository.put({"a.md": "# A", "c.md": "# C", "docs/b.md": "[a](gone.md)"})
    repository.configure(settings)
    repository.run("check", *whole, status=1)
    repository.run("check", part)
    repository.run("check", *whole, "--fail-on", "new")


def test_fix_finds_the_project_from_its_paths(repository):
    repository.put({"a.md": "[b](B.md)", "b.md": "[a](A.md)"})
    repository.run("audit", ".", status=1)
    repository.run("fix", "repository/a.md", "--write", cwd=repository.folder.parent)
    assert [(repository.folder / name).read_text() for name in ("a.md", "b.md")] == ["[b](b.md)", "[a](A.md)"]


def test_a_small_repository_with_one_page_is_documentation_and_the_page_is_read_when_named(repository):
    repository.put({"README.md": "[a](gone.md)", "docs/b.md": "# B", "docs/demo.html": "<a href=lost.html>a</a>"})
    assert repository.found("audit", ".") == [("README.md", 1, "gone.md")]
    assert repository.found("audit", "docs/demo.html") == [("docs/demo.html", 1, "lost.html")]
    assert "no file or folder docs/*.mdd" in repository.run("audit", "docs/*.mdd", status=2).stderr


def test_a_named_file_is_quoted_with_its_own_title_and_link_text(repository):
    repository.put({"README.md": "# Top", "docs/README.md": "# Inner\n[the guide](gone.md)"})
    done = repository.run("audit", "README.md", "../README.md", cwd=repository.folder / "docs", status=1)
    assert 'the link "the guide" on the page "Inner"' in done.stdout


def test_a_named_text_does_not_replace_the_cross_references_of_its_site(repository):
    repository.write({"index.html": "<a href=a.md>a</a>", "a.md": "# A"})
    repository.run("audit", "site", "-x", "--beside")
    before = sorted(repository.site.iterdir())
    assert "a whole site" in repository.run("audit", "site/a.md", "-x", "--beside", status=2).stderr
    assert sorted(repository.site.iterdir()) == before
