"""What commands print for a person."""


def test_undo_lists_the_entries_that_leave_and_come_back(home):
    home.write("MEMORY.md", "- Idris has the spare key\n- The van is 2.35 m high\n")
    _, van = home.memory().list().entries
    home.run("edit", van.id, "The van is 2.4 m high")
    *changes, summary = home.run("undo").stdout.splitlines()
    assert changes == ["- MEMORY.md  The van is 2.4 m high", "+ MEMORY.md  The van is 2.35 m high"]
    assert summary.startswith("Undid the edit")
