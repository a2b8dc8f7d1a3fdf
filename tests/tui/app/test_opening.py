"""Opening files, databases and addresses."""

import sqlite3
from contextlib import closing
from dataclasses import replace

from driving import drive

from audit_core.errors import InputError
from audit_core.history import History
from audit_core.runner import run
from audit_tui.widgets.field import masked


def test_a_resumed_address_is_not_connected_to_until_asked(ready, history, monkeypatch):
    opened = []

    def open_table(settings):
        opened.append(settings.data)
        raise InputError("No answer.")

    address = {"data": "nosuchdriver://ann:secret@localhost/db", "table": "loans"}
    History(history).save(replace(run(ready), settings=ready.updated(address).without_secrets()))
    monkeypatch.setattr("audit_core.readers.open_table", open_table)

    async def scenario(user):
        await user.press("2", "1")
        assert "not connected" in user.sees() and not opened
        await user.press("enter")
        await user.type("s3cr@t")
        assert "s3cr" not in user.sees()
        await user.press("enter")

    drive(scenario, history, resume=True)
    assert opened == [("nosuchdriver://ann:s3cr%40t@localhost/db",)]
    assert b"s3cr" not in history.read_bytes()


def test_a_password_is_never_shown_or_stored(history, tmp_path):
    address = "nosuchdriver://ann:s3@c/ret@localhost/db"
    assert not any("3" in masked(address[:end]) for end in range(len(address) + 1))
    assert masked("postgresql://ann@corp:hal") == "postgresql://ann@corp:***"
    assert masked("sc://localhost:15002/;token=abc;x=1") == "sc://localhost:15002/;token=***;x=1"

    async def scenario(user):
        await user.type(address)
        assert "ann:********@localhost/db" in user.sees()
        await user.press("enter")
        assert "Query" in user.sees() and "s3" not in user.sees()
        await user.press("escape", "tab", "tab", "tab", "y")

    drive(scenario, history)
    assert not any(b"s3" in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())


def test_the_list_of_files_leaves_out_reports_and_opens_a_sqlite_file(folder, history):
    (folder / "audit-report.html").touch()
    with closing(sqlite3.connect(folder / "bank.db")) as database:
        database.execute("CREATE TABLE clients AS SELECT 'F' AS sex")

    async def scenario(user):
        assert "bank.db" in user.sees() and "audit-report" not in user.sees()
        await user.type("bank\r")
        assert "Choose from: clients" in user.reads()

    drive(scenario, history)
