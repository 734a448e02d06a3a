"""The product as users get it: a wheel, a git URL, and a clone without symlinks, as on Windows.

Each is installed into a new environment outside the checkout, which borrows only our dependencies.
"""

import shutil
import subprocess
import sys
import sysconfig
import tomllib
import venv

import pytest

from tests.support.project import CHECKOUT, links_to
from tests.support.web import NETWORK, OK, Web

pytestmark = pytest.mark.skipif(
    not (shutil.which("git") and (CHECKOUT / ".git").exists()), reason="needs a git checkout"
)


def run(*command, **options):
    subprocess.run(list(map(str, command)), check=True, capture_output=True, **options)


def install_wheel(pip, clone):
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", clone.parent / "dist", clone)
    run(*pip, *(clone.parent / "dist").glob("*.whl"))


@pytest.mark.parametrize(
    ("symlinks", "install"),
    [
        ("true", install_wheel),
        ("true", lambda pip, clone: run(*pip, f"git+{clone.as_uri()}")),
        ("false", install_wheel),
        ("false", lambda pip, clone: run(*pip, "--editable", clone)),
    ],
    ids=["wheel", "git-url", "wheel-without-symlinks", "editable-without-symlinks"],
)
def test_an_installed_weblinks_does_the_whole_job(project, tmp_path_factory, monkeypatch, symlinks, install):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    away = tmp_path_factory.mktemp("install")
    run("git", "clone", "--quiet", "--config", f"core.symlinks={symlinks}", CHECKOUT, away / "clone")
    venv.create(away / "env")
    paths = sysconfig.get_paths("venv", vars={"base": away / "env", "platbase": away / "env"})
    with open(f"{paths['purelib']}/dependencies.pth", "w") as borrowed:
        print(
            sysconfig.get_path("purelib"), file=borrowed
        )  # its own .pth files, such as our editable one, are not read
    pip = [
        f"{paths['scripts']}/python",
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--no-build-isolation",
        "--ignore-installed",
    ]
    install(pip, away / "clone")

    with Web(away) as web:
        host = web.add({"/there": OK})
        project.write({"index.html": links_to(host.url("/there"), host.url("/gone.htm"))})
        project.run(
            "check", "site", "--set", f"allow_networks={NETWORK}", program=[f"{paths['scripts']}/weblinks"], status=1
        )
    assert project.column("select issue from webrefs") == ["", "Page Not Found"]
    assert "/gone.htm" in (project.report / "WebLinks_Tester_Brief.htm").read_text(encoding="utf-8")
    taken = "import importlib.util as u; print(u.find_spec('pipelines'), u.find_spec('exporters'))"
    assert project.run("-c", taken, program=[f"{paths['scripts']}/python"]).stdout == "None None\n"


def test_every_package_is_listed_for_the_wheel():
    listed = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    found = {
        "weblinks." + ".".join(file.parent.relative_to(CHECKOUT).parts).removeprefix("weblinks").lstrip(".")
        for top in ("weblinks", "pipelines", "exporters")
        for file in (CHECKOUT / top).rglob("__init__.py")
    }
    assert {name.rstrip(".") for name in found} == set(listed)
