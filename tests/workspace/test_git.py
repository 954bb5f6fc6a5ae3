"""Commits hold what they name and nothing else, in whatever state the repository is."""

import os
import subprocess

import pytest

from memkeeper import Memory
from memkeeper.workspace.git import commit, turn_on


@pytest.fixture(autouse=True)
def _no_personal_settings(monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.delenv(f"GIT_{role}_NAME", raising=False)
        monkeypatch.delenv(f"GIT_{role}_EMAIL", raising=False)


def git(folder, *arguments, check=True):
    identity = ["-c", "user.name=Ada", "-c", "user.email=ada@example.com"]
    command = ["git", *identity, "-c", "core.quotepath=off", *arguments]
    return subprocess.run(
        command, cwd=folder, check=check, capture_output=True, encoding="utf-8"
    ).stdout


def last_commit(folder):
    return git(folder, "show", "--name-only", "--format=").splitlines()


@pytest.fixture
def repo(home):
    turn_on(home.workspace())
    return home


def test_turning_on_twice_changes_nothing(home):
    assert turn_on(home.workspace()) == (".git", "memkeeper.toml", ".gitattributes")
    assert turn_on(home.workspace()) == ()
    assert git(home.root, "log", "--format=%an: %s") == "memkeeper: Keep memory in git\n"
    for path in ("USER.md", "DREAMS.md", "memory/2026-03-02.md", "memory/weekly/2026-W10.md"):
        assert git(home.root, "check-attr", "merge", path).endswith("union\n")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (b"# mine", b"# mine\n[git]\ncommit = true\n"),
        (b"\xef\xbb\xbf# a\r\n", b"\xef\xbb\xbf# a\r\n\r\n[git]\r\ncommit = true\r\n"),
        (b"# a\r[git]\r", b"# a\r[git]\rcommit = true\r"),
        (b"git = {}\n", b"git = {commit = true}\n"),
        (b"[git] # why\n[dream]\n", b"[git] # why\ncommit = true\n[dream]\n"),
        (b"# false\ngit.commit = false # no\n", b"# false\ngit.commit = true # no\n"),
        (
            b"[tracing]\nenabled = false\n[git]\ncommit=false\n",
            b"[tracing]\nenabled = false\n[git]\ncommit=true\n",
        ),
    ],
)
def test_the_settings_keep_their_bytes(home, before, after):
    home.write("memkeeper.toml", before)
    home.write(".gitattributes", b"*.png binary")
    turn_on(home.workspace())
    assert home.files()["memkeeper.toml"] == after
    assert home.read(".gitattributes").startswith("*.png binary\n/USER.md")


def test_nothing_is_committed_unless_turned_on(home):
    git(home.root, "init")
    home.write("MEMORY.md", "- a\n")
    commit(home.workspace(), ["MEMORY.md"], "Dream")
    assert git(home.root, "status", "--porcelain") == "?? MEMORY.md\n"


def test_only_the_named_files_are_committed(repo):
    for path in ("MEMORY.md", "skills/[笔记] *.md", "skills/笔 b.md", "staged.txt"):
        repo.write(path, "one\n")
    git(repo.root, "add", "staged.txt")
    repo.write("staged.txt", "two\n")
    commit(repo.workspace(), ["MEMORY.md", "skills/[笔记] *.md", "missing.md"], "Dream", "Why.")
    assert last_commit(repo.root) == ["MEMORY.md", "skills/[笔记] *.md"]
    assert git(repo.root, "log", "-1", "--format=%B").strip() == "Dream\n\nWhy."
    assert git(repo.root, "diff", "--cached", "--name-only") == "staged.txt\n"
    assert git(repo.root, "show", ":staged.txt") == "one\n"
    assert repo.notices == []


def test_a_deletion_is_committed_and_no_change_is_not(repo):
    repo.write("MEMORY.md", "- a\n")
    commit(repo.workspace(), ["MEMORY.md"], "Add")
    commit(repo.workspace(), ["MEMORY.md"], "Again")
    (repo.root / "MEMORY.md").unlink()
    commit(repo.workspace(), ["MEMORY.md"], "Remove")
    assert git(repo.root, "log", "-2", "--format=%s") == "Remove\nAdd\n"
    assert repo.notices == []


def test_a_subfolder_uses_its_repository_and_identity_and_leaves_ignored_files(home):
    outer = home.root.parent
    git(outer, "init")
    git(outer, "config", "user.name", "Bea")
    (outer / ".gitignore").write_text("USER.md\n")
    assert ".git" not in turn_on(home.workspace())
    home.write("USER.md", "- a\n")
    home.write("MEMORY.md", "- b\n")
    commit(home.workspace(), ["USER.md", "MEMORY.md"], "Dream")
    assert last_commit(outer) == ["workspace/MEMORY.md"]
    assert git(outer, "log", "-1", "--format=%an") == "Bea\n"
    assert home.notices == []


def test_a_folder_that_its_repository_ignores_gets_its_own(home):
    git(home.root.parent, "init")
    (home.root.parent / ".gitignore").write_text("*\n")
    assert ".git" in Memory.init(home.root, git=True).created


@pytest.mark.parametrize("operation", ["merge", "rebase"])
def test_it_waits_out_a_merge_and_takes_the_files_along_later(repo, operation):
    git(repo.root, "branch", "other")
    for branch in (git(repo.root, "branch", "--show-current").strip(), "other"):
        git(repo.root, "switch", branch)
        repo.write("code.txt", branch)
        git(repo.root, "add", "code.txt")
        git(repo.root, "commit", "-m", branch)
    git(repo.root, operation, "@{-1}", check=False)
    head = git(repo.root, "rev-parse", "HEAD")
    repo.write("MEMORY.md", "- a\n")
    commit(repo.workspace(), ["MEMORY.md"], "First")
    assert git(repo.root, "rev-parse", "HEAD") == head
    assert "merge or rebase" in repo.notices[0]
    git(repo.root, operation, "--abort")
    repo.write("USER.md", "- b\n")
    commit(repo.workspace(), ["USER.md"], "Second")
    assert last_commit(repo.root) == ["MEMORY.md", "USER.md"]


def test_a_refusing_hook_is_a_notice_and_stages_nothing(repo):
    repo.write(".git/hooks/pre-commit", "#!/bin/sh\necho not today >&2\nexit 1\n")
    (repo.root / ".git/hooks/pre-commit").chmod(0o755)
    repo.write("MEMORY.md", "- a\n")
    commit(repo.workspace(), ["MEMORY.md"], "Dream")
    assert "not today" in repo.notices[0]
    assert git(repo.root, "diff", "--cached", "--name-only") == ""


def test_missing_git_is_a_notice(repo, monkeypatch):
    monkeypatch.setenv("PATH", "")
    commit(repo.workspace(), ["MEMORY.md"], "Dream")
    assert "git could not be run" in repo.notices[0]


def test_two_clones_that_began_the_same_note_merge(repo, tmp_path):
    other = tmp_path / "other"
    git(tmp_path, "clone", repo.root, other)
    for root, text in ((repo.root, "The kiln is mended"), (other, "The van is sold")):
        git(root, "add", Memory(root).remember(text).path)
        git(root, "commit", "-m", "Note")
    git(repo.root, "pull", "--no-rebase", "--no-edit", other)
    assert repo.read("memory/2026-03-10.md") == (
        "# 2026-03-10\n\n- The kiln is mended\n- The van is sold\n"
    )


def test_a_file_with_a_secret_is_kept_out_of_history(repo):
    repo.write("MEMORY.md", "- The router's password: Tr0ub4dor&3xq\n")
    repo.write("USER.md", "- Call me Dee\n")
    commit(repo.workspace(), ["MEMORY.md", "USER.md"], "Dream")
    assert git(repo.root, "ls-files", "*.md") == "USER.md\n"
    assert "line 1 holds a secret" in repo.notices[0]


def test_a_forget_adds_no_note_that_was_kept_out_of_git(repo):
    memory = repo.memory()
    memory.flush([{"role": "user", "content": "Remember that my dentist is Dr Okafor."}])
    memory.remember("Had a row with Ana", visibility="private")
    repo.write("memory/imports/mail.md", "- Dr Okafor wrote\n- So did Ana\n")
    repo.run("forget", "--text", "Okafor", "--yes")
    assert repo.read("memory/imports/mail.md") == "- So did Ana\n"
    assert git(repo.root, "ls-files", "memory") == ""
    assert ".memkeeper/ledger/flushed.log" in last_commit(repo.root)
