"""Messages about new faults, to a real SMTP server and a webhook on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.support.project import links_to, write_files
from tests.support.web import GONE, NETWORK, OK

SECRET = "s3cret-word"


@pytest.fixture
def webhook():
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if server.status == 200:
                server.messages.append(message)
            self.send_response(server.status, f"for {self.path}")
            self.end_headers()

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.messages, server.status = [], 200
        server.address = f"json://ann:{SECRET}@127.0.0.1:{server.server_port}/{SECRET}"
        threading.Thread(target=server.serve_forever).start()
        yield server
        server.shutdown()


def prepare(project, page, *addresses):
    project.write({"index.html": page})
    project.configure(f'root = "site"\nallow_networks = ["{NETWORK}"]\nnotify = {json.dumps(addresses)}')


def check(project, status):
    return project.run("check", "--recent", "0", status=status)


def test_a_link_that_dies_is_told_once(project, web, mailbox):
    host = web.add({"/a": OK, "/b": OK})
    prepare(project, "<title>Boats</title>" + links_to(host.url("/a"), host.url("/b")), mailbox.address)
    check(project, 0)
    assert not mailbox
    host.routes["/a"] = GONE
    check(project, 1)
    check(project, 1)
    (mail,) = mailbox
    assert mail["Subject"] == f"Links of {project.site.resolve()}: 1 new fault"
    body = mail.get_body().get_content()
    for expected in (
        host.url("/a"),
        "URL Not Found",
        "index.html:1",
        'the link "link" on the page "Boats"',
        "1 broken, 1 ok",
        str(project.report.resolve()),
    ):
        assert expected in body
    assert host.url("/b") not in body


def test_news_that_did_not_go_out_waits_for_that_address_alone(project, web, mailbox, webhook):
    host = web.add({"/b": OK})
    prepare(project, links_to(host.url("/a"), host.url("/b")), webhook.address, mailbox.address)
    webhook.status = 500
    done = check(project, 2)
    assert "address 1 (json) could not be sent" in done.stderr
    webhook.status = 200
    project.write({"index.html": links_to(host.url("/a"), host.url("/b"), "lost.html")})
    check(project, 1)
    assert [each["title"].rpartition(": ")[2] for each in webhook.messages] == ["2 new faults"]
    assert [each["Subject"].rpartition(": ")[2] for each in mailbox] == ["1 new fault", "1 new fault"]
    written = b"".join(each.read_bytes() for each in (project.db, *project.report.glob("*.*")))
    assert SECRET not in done.stdout + done.stderr + written.decode("latin-1")


def test_a_run_that_cannot_do_its_job_is_told(project, webhook):
    project.configure('root = "nowhere"')
    project.run("check", env={"WEBLINKS_NOTIFY": webhook.address}, status=2)
    (message,) = webhook.messages
    assert message["title"].endswith("the check failed")
    assert "nowhere" in message["message"]


def test_what_a_page_says_stays_text(project, mailbox, webhook):
    prepare(project, "<p>", mailbox.address + "&format=html", webhook.address)
    check(project, 0)
    project.write({"index.html": links_to("&lt;img src=x&gt; @everyone &lt;!channel&gt; [a](b)&#13;&#10;Bcc: x")})
    check(project, 1)
    assert "<img" not in mailbox[0].get_body(("html",)).get_content()
    assert "&lt;img" in mailbox[0].get_body(("html",)).get_content()
    said = webhook.messages[0]["message"]
    assert "everyone" in said
    assert not any(markup in said for markup in ("@everyone", "<!channel", "](b)", "\nBcc"))


def test_the_addresses_can_be_tried(project, mailbox):
    assert "No address is set" in project.run("notify", "--test", status=2).stderr
    prepare(project, "<p>", mailbox.address)
    assert "Sent a test message to address 1" in project.run("notify", "--test").stderr
    assert mailbox[0]["Subject"].endswith("a test")
    prepare(project, "<p>", f"nonsense://{SECRET}")
    refused = project.run("check", status=2).stderr
    assert "Address 1 of notify is not valid" in refused
    assert SECRET not in refused


def test_a_check_that_is_cut_short_is_told_even_if_it_has_findings(project, web, webhook):
    host = web.add({"/a": OK, "/b": OK})
    prepare(project, links_to("long-lost.html", host.url("/a"), host.url("/b")), webhook.address)
    project.run("check", "--set", "host_interval=60", "--set", "max_runtime=1", status=1)
    (message,) = webhook.messages
    assert message["title"].endswith("the check is unfinished")
    assert "raise max_runtime" in message["message"]


def test_a_recheck_of_one_link_leaves_its_news_to_the_next_check(project, web, webhook):
    host = web.add({"/a": OK})
    prepare(project, links_to(host.url("/a")), webhook.address)
    check(project, 0)
    host.routes["/a"] = GONE
    project.run("crawl", "checkrefs", "-a", "ids=1")
    assert not webhook.messages
    check(project, 1)
    assert len(webhook.messages) == 1


def test_a_message_and_the_report_name_the_source_of_a_built_page(project, webhook):
    built = "<title>Locks</title>\n"
    project.write({"index.html": built})
    write_files(project.folder, {"docs/index.md": "# Locks\n\nSee [the gates](gates.html).\n"})
    project.configure(f'root = "site"\nsources = ["docs/**/*.md"]\nnotify = ["{webhook.address}"]')
    check(project, 0)
    project.write({"index.html": built + links_to("gates.html")})
    check(project, 1)
    assert "docs/index.md:3: error" in webhook.messages[0]["message"]
    assert "<code>docs/index.md</code> <small>line 3</small>" in (project.report / "problems.html").read_text("utf-8")
