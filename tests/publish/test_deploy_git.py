import base64
import os
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from engine.exchange.publishing.delivering import deliver, try_destination
from events.errors import WatchbookError
from publish.deploy import command
from publish.deploy.git import GitBranch
from publish.deploy.git_client import Git, GitHost, over_http
from publish.deploy.mirror import LIST
from tests.publish.sshd import new_key, running_sshd
from tests.publish.test_deploy import built, shown

pytestmark = pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")
SECRET = "t0ken-$(of)-the'owner"


def git(folder, *arguments):
    who = ["-c", "user.name=Sam", "-c", "user.email=sam@example.org"]
    alone = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
    return subprocess.run(
        ["git", "-C", folder, *who, *arguments], capture_output=True, check=True, env=alone
    ).stdout


def on_branch(origin, branch="gh-pages"):
    names = git(origin, "ls-tree", "-rz", "--name-only", branch).decode().split("\0")[:-1]
    return {name: git(origin, "show", f"{branch}:{name}") for name in names if name != LIST}


def everything_in(repository):
    return git(repository, "cat-file", "--batch-all-objects", "--batch")


def commit_to(origin, branch, files):
    shutil.rmtree(work := origin.parent / "work", ignore_errors=True)
    git(origin.parent, "init", work)
    if git(origin, "branch", "--list", branch):
        git(work, "pull", origin, branch)
    for name, text in files.items():
        (work / name).write_text(text)
    git(work, "add", ".")
    git(work, "commit", "-m", "Mine")
    git(work, "push", origin, f"HEAD:refs/heads/{branch}")


@pytest.fixture
def origin(tmp_path, monkeypatch):
    monkeypatch.delenv("SSH_AUTH_SOCK", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    git(tmp_path, "init", "--bare", "the journal.git")
    return tmp_path / "the journal.git"


@pytest.fixture
def push(origin, tmp_path):
    def push(files, diary="one", branch="gh-pages", **options):
        client = Git(tmp_path / "clone", GitHost(str(origin)))
        return GitBranch(client, branch, diary).deploy(built(tmp_path, files), **options)

    return push


def test_the_branch_is_one_commit_that_keeps_the_hosts_cname(push, origin, tmp_path):
    commit_to(origin, "main", {"notes": "mine"})
    main = git(origin, "rev-parse", "main")
    first = {"index.html": b"1", '"é odd"/a.html': b"withdrawn words"}
    assert push(first).sent == 2 and on_branch(origin) == first | {".nojekyll": b""}
    commit_to(origin, "gh-pages", {"CNAME": "hens.example.org"})
    assert push({"index.html": b"2"}).removed == 1
    assert on_branch(origin) == {"index.html": b"2", ".nojekyll": b"", "CNAME": b"hens.example.org"}
    assert git(origin, "rev-list", "--count", "gh-pages") == b"1\n"
    assert b"withdrawn words" not in everything_in(tmp_path / "clone")
    tip = git(origin, "rev-parse", "gh-pages")
    assert push({"index.html": b"2"}).sent == 0
    assert git(origin, "rev-parse", "gh-pages", "main") == tip + main


def test_a_repository_that_is_made_anew_gets_the_whole_site(push, origin):
    push({"index.html": b"1", "same": b"2"})
    shutil.rmtree(origin)
    git(origin.parent, "init", "--bare", origin)
    assert push({"index.html": b"3", "same": b"2"}).sent == 2 and on_branch(origin)["same"] == b"2"
    git(origin, "fsck", "--strict")


def test_the_work_of_others_is_refused(push, origin):
    commit_to(origin, "main", {"index.html": "mine"})
    with pytest.raises(WatchbookError, match="work that is not Watchbook's"):
        push({"index.html": b"1"}, branch="main", overwrite=True)
    assert on_branch(origin, "main") == {"index.html": b"mine"}
    push({"index.html": b"1"})
    with pytest.raises(WatchbookError, match="Another diary"):
        push({"index.html": b"2"}, diary="two")
    commit_to(origin, "gh-pages", {"index.html": "edited", "_headers": "added"})
    with pytest.raises(WatchbookError, match=r"added or changed '_headers', 'index\.html'"):
        push({"index.html": b"1"})
    push({"index.html": b"1"}, overwrite=True)
    assert on_branch(origin)["index.html"] == b"1"
    push({"index.html": b"3"})
    assert on_branch(origin) == {"index.html": b"3", "_headers": b"added", ".nojekyll": b""}


@pytest.mark.parametrize("mishap", ["none", "lost", "locked", "damaged"])
def test_one_more_page_sends_little_whatever_became_of_the_clone(push, origin, tmp_path, mishap):
    git(origin, "config", "receive.unpackLimit", "1")
    photo, clone = {"photo.jpg": os.urandom(200_000)}, tmp_path / "clone"
    push(photo | {"index.html": b"1"})
    if mishap == "lost":
        shutil.rmtree(clone)
    elif mishap == "locked":
        (clone / "index.lock").touch()
    elif mishap == "damaged":
        for path in list(clone.glob("objects/??/*")):
            path.unlink()
            path.touch()
    before = set(origin.glob("objects/pack/*.pack"))
    assert push(photo | {"index.html": b"2"}).sent == 1 and on_branch(origin)["index.html"] == b"2"
    (pack,) = set(origin.glob("objects/pack/*.pack")) - before
    assert pack.stat().st_size < 2000 and not list(clone.glob("objects/pack/*"))


@pytest.mark.parametrize("name", ["CNAME", "essay"])
def test_a_push_that_comes_between_is_not_lost(push, origin, monkeypatch, name):
    push({"index.html": b"1"})
    real, waiting = Git.there, [{name: "theirs"}]

    def there(self, *arguments):
        if arguments[0] == "push" and waiting:
            commit_to(origin, "gh-pages", waiting.pop())
        return real(self, *arguments)

    monkeypatch.setattr(Git, "there", there)
    if name == "CNAME":
        push({"index.html": b"2"})
    else:
        with pytest.raises(WatchbookError, match="essay"):
            push({"index.html": b"2"})
    assert on_branch(origin)[name] == b"theirs"


def test_a_push_that_is_killed_leaves_the_old_site(push, origin):
    push({"index.html": b"1"})
    (hook := origin / "hooks/pre-receive").write_text("#!/bin/sh\nkill -9 $PPID\n")
    hook.chmod(0o755)
    with pytest.raises(WatchbookError, match="git says"):
        push({"index.html": b"2"})
    assert on_branch(origin)["index.html"] == b"1"
    hook.unlink()
    assert push({"index.html": b"2"}).sent == 1


def test_the_owners_git_settings_change_nothing(push, origin, tmp_path, monkeypatch):
    (hook := tmp_path / "pre-push").write_text("#!/bin/sh\nexit 1\n")
    hook.chmod(0o755)
    (tmp_path / "config").write_text(
        f"[core]\nautocrlf=true\nhooksPath={tmp_path}\n[commit]\ngpgSign=true\n[push]\ngpgSign=true\n"
    )
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "config"))
    monkeypatch.setenv("GIT_INDEX_FILE", str(tmp_path / "theirs"))
    files = {"a.html": b"1\r\n2\n", ".gitignore": b"*", ".gitattributes": b"* text"}
    push(files)
    assert on_branch(origin) == files | {".nojekyll": b""} and not (tmp_path / "theirs").exists()


def test_over_ssh(lab, origin, tmp_path):
    (tmp_path / "sshd").mkdir()
    with running_sshd(tmp_path / "sshd") as sshd:
        deploy = {"method": "git", "destination": f"{sshd.user}@127.0.0.1:{origin}", "port": sshd.port}
        lab.configure(deploy=deploy | {"ssh_key": str(new_key(tmp_path / "wrong"))})
        assert "Check the user and `ssh_key`" in lab.run("publish", fails=True).stderr
        lab.configure(deploy={"ssh_key": str(sshd.key)})
        lab.run("publish")
        assert sshd.logins() == 1
    assert on_branch(origin) == shown(lab.folder / "site") | {".nojekyll": b""}


@pytest.fixture
def web_address(origin):
    class Backend(BaseHTTPRequestHandler):
        def do_GET(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            login = base64.b64decode(self.headers.get("Authorization", "").removeprefix("Basic ")).decode()
            if login != f"x-access-token:{SECRET}":
                self.wfile.write(b"HTTP/1.0 401 No\r\nWWW-Authenticate: Basic\r\n\r\n")
                return
            path, _, query = self.path.removeprefix("/journal.git").partition("?")
            request = {
                "PATH_TRANSLATED": f"{origin}{path}",
                "QUERY_STRING": query,
                "REQUEST_METHOD": self.command,
            }
            request |= {"CONTENT_TYPE": self.headers.get("Content-Type", ""), "REMOTE_USER": "sam"}
            request |= {"GIT_HTTP_EXPORT_ALL": "1", "PATH": os.environ["PATH"]}
            done = subprocess.run(
                ["git", "http-backend"], input=body, env=request, capture_output=True, check=True
            )
            self.wfile.write(b"HTTP/1.0 200 OK\r\n" + done.stdout)

        do_POST = do_GET

    with HTTPServer(("127.0.0.1", 0), Backend) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/journal.git"
        server.shutdown()


def test_a_token_is_used_and_kept_nowhere(lab, origin, web_address, tmp_path, monkeypatch):
    (tmp_path / "config").write_text(f"[credential]\nhelper=store --file {tmp_path}/stored\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "config"))
    lab.configure(deploy={"method": "git", "destination": web_address})
    assert "Set DEPLOY_TOKEN in .env" in lab.run("publish", fails=True).stderr
    with (lab.folder / ".env").open("a") as env:
        env.write(f'\nDEPLOY_TOKEN="{SECRET}"\n')
    with lab.open() as diary:
        assert "Nothing was sent" in try_destination(diary) and not everything_in(origin)
    lab.run("publish")
    lab.configure(site={"title": "Renamed"})
    lab.run("publish")
    assert b"Renamed" in on_branch(origin)["index.html"] and not (tmp_path / "stored").exists()
    holders = [
        path.name for path in lab.folder.rglob("*") if path.is_file() and SECRET.encode() in path.read_bytes()
    ]
    assert holders == [".env"]


@pytest.mark.parametrize(
    "address", ["https://me:s3cret@host/a.git", "https://s3cret@host/a.git", "http://host/a.git"]
)
def test_an_address_that_would_show_the_token_is_refused(address):
    with pytest.raises(WatchbookError, match="DEPLOY_TOKEN") as refusal:
        over_http(address, "s3cret")
    assert "s3cret" not in str(refusal.value)


def test_a_withdrawal_clears_the_clone_even_while_the_host_is_away(yard, origin):
    lab = yard.lab
    lab.configure(deploy={"method": "git", "destination": str(origin)})
    yard.cycles("fox")
    assert "entries/1/index.html" in on_branch(origin) and (lab.folder / "cache/deploy.git").exists()
    away = origin.rename(origin.with_name("away"))
    assert "Readers see the old copy" in lab.run("withdraw", "entry", 1).stderr
    assert not (lab.folder / "cache/deploy.git").exists()
    away.rename(origin)
    lab.run("publish")
    assert b"entries/1/" not in git(origin, "log", "--name-only", "gh-pages")


def test_a_replay_says_that_it_deployed_nothing_and_using_a_branch_deploys_it(lab, origin):
    lab.configure(deploy={"method": "git", "destination": str(origin)})
    assert "until `watchbook publish`" in lab.tell("2025-06-01T09:00").stdout
    assert not git(origin, "branch", "--list")
    lab.run("branch", "rewrite", "dry", "--set", "narrator.persona=You are dry.")
    lab.run("branch", "use", "dry")
    assert lab.entries("dry")[0]["title"].encode() in on_branch(origin)["entries/1/index.html"]


def test_a_command_gets_its_arguments_as_typed_and_is_not_run_for_nothing(lab):
    script = "import os, sys; print(sys.argv[2:], os.path.exists('index.html'), file=open(sys.argv[1], 'a'))"
    lab.configure(deploy={"command": [sys.executable, "-c", script, "{diary}/ran", "$HOME; *", "{site}"]})
    with lab.open() as diary:
        assert "It was not run" in try_destination(diary) and not (lab.folder / "ran").exists()
    lab.run("publish")
    with lab.open() as diary:
        deliver(diary)
    assert (lab.folder / "ran").read_text() == f"{['$HOME; *', str(lab.folder / 'site')]} True\n"


def test_a_command_that_fails_says_why(lab, monkeypatch):
    def failure(typed):
        lab.configure(deploy={"command": typed})
        return lab.run("publish", fails=True).stderr

    with (lab.folder / ".env").open("a") as env:
        env.write("\nHOST_TOKEN=s3cret-token\n")
    said = failure([sys.executable, "-c", "import os; exit('Bad ' + os.environ['HOST_TOKEN'])"])
    assert "status 1, and said: Bad ***" in said
    assert "no program that can be run" in failure(["./missing"])
    monkeypatch.setattr(command, "_SECONDS", 0.1)
    assert "was stopped after" in failure([sys.executable, "-c", "import time; time.sleep(60)"])
    assert "give a list of words" in failure("netlify deploy")
