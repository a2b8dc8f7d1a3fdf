"""Nothing is written, no password gets out, and work that is stopped does stop."""

import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
import traceback
import urllib.parse
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from audit_core.errors import Cancelled, InputError
from audit_core.progress import watched
from audit_core.readers import open_table
from audit_core.secrets import hide_passwords, is_address
from audit_core.settings import Settings
from support import command

served = pytest.mark.services
SLEEPING = "SELECT n FROM {rows}, pg_sleep(600)"


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def words(settings):
    return [*settings.data, *(("--query", settings.query) if settings.query else ("--table", settings.table))]


@pytest.fixture
def sleepers(owner, postgres):
    """The server's processes that are in this test run's slow query."""

    def find():
        with owner.connect() as connection:
            sql = "SELECT pid FROM pg_stat_activity WHERE wait_event = 'PgSleep' AND application_name = %s"
            return connection.exec_driver_sql(sql, (postgres.table.partition(".")[0],)).scalars().all()

    return find


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("postgresql://ann:s3cret@db:5432/loans", "postgresql://ann:***@db:5432/loans"),
        ("postgresql://ann:p@ss/w:rd@db/loans", "postgresql://ann:***@db/loans"),
        ("postgresql://ann@corp:s3cret@db/loans", "postgresql://ann@corp:***@db/loans"),
        ("postgresql://ann:monkey=1@db/loans", "postgresql://ann:***@db/loans"),
        ("postgresql://db:5432/loans?password=a@b&c&user=ann", "postgresql://db:5432/loans?password=***&user=ann"),
        ("postgresql://ann:one@db/loans?sslpassword=t@o", "postgresql://ann:***"),
        ("mssql://db/?odbc_connect=UID=a;PWD={x;y=z};APP=b", "mssql://db/?odbc_connect=UID=a;PWD=***;APP=b"),
        ("sc://host:15002/;token=abc;user_id=ann@corp", "sc://host:15002/;token=***;user_id=ann@corp"),
        ("postgresql://ann@db:5432/loans", "postgresql://ann@db:5432/loans"),
        ("exports/key=1/a:b@c.csv", "exports/key=1/a:b@c.csv"),
    ],
)
def test_passwords_are_hidden(typed, shown):
    assert hide_passwords(typed) == shown
    assert hide_passwords(shown) == shown


@given(st.lists(st.sampled_from([*"§@:/?&;=%# 1a", "key=", "://"]), max_size=8).map("".join))
def test_no_part_of_a_password_is_shown(password):
    assert "§" not in hide_passwords(f"postgresql://ann:§{password}§@db:5432/loans?sslmode=require")


def test_addresses_are_told_from_files():
    assert all(map(is_address, ["local[2]", "local[*]", "sc://host", "sqlite:///a.db"]))
    assert not any(map(is_address, ["local", "local[2].csv", "a:b.csv"]))


@pytest.mark.parametrize(
    ("address", "options", "cause"),
    [
        ("nosuch://ann:s3cret@127.0.0.1/loans", {}, "not a kind of database"),
        ("postgresql://ann:s3cret@127.0.0.1:port/loans", {}, "not a database address"),
        ("postgresql://ann:s3cret@s3cret@127.0.0.1/loans", {}, "%40"),
        ("sqlite://ann:s3cret@/absent.db", {}, "no SQLite file"),
        ("sqlite:///absent.db", {"query": "SELECT 1"}, "Both --table and --query"),
        ("sqlite:///absent.db", {"join": "b.csv"}, "--join is for files"),
    ],
)
def test_a_bad_address_is_refused_without_its_password(address, options, cause):
    with pytest.raises(InputError, match=cause) as caught:
        open_table(Settings(data=(address,), table="t").updated(options))
    assert "s3cret" not in "".join(traceback.format_exception(caught.value))


def test_a_missing_sqlite_file_is_not_created(tmp_path):
    for name in ("absent.db", "absent.db?mode=rwc&uri=true"):
        with pytest.raises(InputError, match="no SQLite file"):
            open_table(Settings(data=(f"sqlite:///{tmp_path / name}",), table="t"))
    assert not list(tmp_path.iterdir())


def test_a_file_that_is_not_sqlite_is_named(saved):
    with pytest.raises(InputError, match="not a database"):
        open_table(Settings(data=(f"sqlite:///{saved('a,b' * 100)}",), table="t"))


def test_a_table_is_found_in_any_case_or_suggested(database):
    with open_table(database.updated({"table": database.table.upper()})) as table:
        assert len(table.preview(0, 2)) == 2
    with pytest.raises(InputError, match=r"Did you mean '.*Loan Decisions'"):
        open_table(database.updated({"table": f"{database.table}; --"}))


def test_a_query_that_writes_is_refused(remote, asking):
    for query in (
        "DELETE FROM {rows}",
        "DROP TABLE {rows}",
        "WITH gone AS (DELETE FROM {rows} RETURNING n) SELECT * FROM gone",
        "SELECT 1) a; COMMIT; DELETE FROM {rows}; COMMIT; SELECT * FROM (SELECT 1",
        "INSERT INTO {rows} SELECT * FROM {rows}",
    ):
        with pytest.raises(InputError, match=r"refused the query|single SELECT"):
            open_table(asking(remote, query))
    with open_table(remote) as table:
        assert len(table.preview(0, 5000)) == 1500


@served
def test_a_function_that_writes_is_refused(postgres, owner, asking):
    sequence = postgres.table.partition(".")[0] + ".numbers"
    with owner.connect() as connection:
        # A sequence moves on even in a transaction that is rolled back.
        connection.exec_driver_sql(f"CREATE SEQUENCE {sequence}")
        with (
            open_table(asking(postgres, f"SELECT nextval('{sequence}')")) as table,
            pytest.raises(InputError, match="read-only transaction"),
        ):
            table.preview()
        assert connection.exec_driver_sql(f"SELECT is_called FROM {sequence}").scalar() is False


@served
@pytest.mark.parametrize("name", ["postgres", "spark_connect", "spark_master"])
def test_a_failing_value_is_not_quoted(name, request, asking, capfd):
    settings = asking(request.getfixturevalue(name), "SELECT CAST(approved || 'body' AS INT) AS x FROM {rows}")
    with open_table(settings) as table, pytest.raises(InputError, match=r"InvalidText|CAST_INVALID") as caught:
        table.cells(["x"])
    said = "".join([str(caught.value), *capfd.readouterr()])
    assert "yesbody" not in said
    assert "nobody" not in said


@served
@pytest.mark.parametrize("name", ["postgres", "mariadb", "spark_connect"])
def test_no_password_reaches_the_output_history_or_report(name, request, tmp_path):
    settings = request.getfixturevalue(name)
    [address] = settings.data
    password = urllib.parse.urlsplit(address).password or address.rpartition("token=")[2]
    history, report = tmp_path / "history.csv", tmp_path / "report.html"
    done = [
        command("run", *words(settings), "--protected", "n", "--history", history, "--format", "json"),
        command("report", history, "--output", report),
        command("verify", history, "--data", address),
        command("run", address.replace(password, password + "x"), "--table", "t", "--protected", "n"),
    ]
    assert [each.returncode for each in done] == [0, 0, 0, 2], [each.stderr for each in done]
    assert "password" in done[-1].stderr or "token" in done[-1].stderr
    kept = [history.read_text("utf-8"), report.read_text("utf-8")]
    assert all("***" in text for text in kept)
    assert password not in "".join(kept + [each.stdout + each.stderr for each in done])


@served
def test_a_recorded_address_takes_its_password_from_the_environment(postgres, owner, monkeypatch):
    monkeypatch.setenv("PGPASSWORD", owner.url.password)
    with open_table(postgres.without_secrets()) as table:
        assert len(table.preview(0, 1)) == 1


def test_counting_in_a_database_needs_no_pandas(database):
    script = (
        "import sys; from audit_core.runner import run; from audit_core.settings import Settings; "
        "run(Settings(data=sys.argv[1:2], table=sys.argv[2], protected=['n'])); print('pandas' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script, *database.data, database.table]) == b"False\n"


def cancelled(table, started):
    def stop_once_started(step, done):
        if started():
            raise Cancelled

    with pytest.raises(Cancelled), watched(stop_once_started):
        table.cells(["n"])


def asking_threads():
    return [thread for thread in threading.enumerate() if thread.name == "interruptible"]


def test_cancel_stops_sqlite(sqlite, asking):
    endless = "WITH RECURSIVE up(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM up) SELECT i % 2 AS n FROM up"
    with open_table(asking(sqlite, f"{endless} WHERE i < 4 OR i % 1000000 = 0")) as table:
        eventually(lambda: not asking_threads())
        cancelled(table, asking_threads)
        eventually(lambda: not asking_threads())
        assert table.preview(0, 2) == [("1",), ("0",)]


@served
def test_cancel_stops_mariadb(mariadb, making, asking):
    def sleeping():
        sql = "SELECT id FROM information_schema.processlist WHERE state = 'User sleep' AND db = DATABASE()"
        return making(mariadb, sql)

    with open_table(asking(mariadb, "SELECT n + SLEEP(600) AS n FROM {rows}")) as table:
        cancelled(table, sleeping)
        eventually(lambda: not sleeping())


@served
def test_cancel_stops_postgres(postgres, asking, sleepers):
    with open_table(asking(postgres, SLEEPING)) as table:
        cancelled(table, sleepers)
        assert not sleepers()


def test_cancel_stops_spark(spark, asking):
    with open_table(asking(spark, "SELECT id % 2 AS n FROM range(0, 1000000000000000, 1, 64)")) as table:
        begun = time.monotonic()
        cancelled(table, lambda: time.monotonic() > begun + 2)
        # The count had taken every core, so this ends only if it was stopped.
        assert table.preview(0, 2) == [("0",), ("1",)]


@served
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_ending_the_command_stops_postgres(postgres, asking, sleepers, ending):
    # A shell starts a command in the background with ctrl+c ignored, and its children inherit that.
    script = "import signal as s, audit_tui.cli as c; s.signal(s.SIGINT, s.default_int_handler); c.main()"
    line = [sys.executable, "-c", script, "run", *words(asking(postgres, SLEEPING)), "--protected", "n"]
    with subprocess.Popen(line, stderr=subprocess.PIPE) as process:
        eventually(sleepers)
        process.send_signal(ending)
        assert b"Traceback" not in process.communicate(timeout=60)[1]
    eventually(lambda: not sleepers())


@served
def test_a_session_that_the_server_ends_is_a_lost_connection(postgres, owner, asking, sleepers):
    with open_table(asking(postgres, SLEEPING)) as table, ThreadPoolExecutor() as pool, owner.connect() as connection:
        counting = pool.submit(table.cells, ["n"])
        eventually(sleepers)
        connection.exec_driver_sql(f"SELECT pg_terminate_backend({sleepers()[0]})")
        with pytest.raises(InputError, match=r"connection to .* was lost"):
            counting.result(60)


@contextmanager
def relayed(settings):
    """The same source by way of a relay on loopback, and a function that cuts it for good."""
    port = urllib.parse.urlsplit(settings.data[0]).port
    ends = [socket.create_server(("127.0.0.1", 0))]

    def pipe(source, target):
        with suppress(OSError), source.makefile("rb", 0) as reading, target.makefile("wb", 0) as writing:
            shutil.copyfileobj(reading, writing)

    def serve():
        with suppress(OSError):
            while pair := (ends[0].accept()[0], socket.create_connection(("127.0.0.1", port))):
                ends.extend(pair)
                for each in (pair, pair[::-1]):
                    threading.Thread(target=pipe, args=each, daemon=True).start()

    def cut():
        for end in ends:
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    threading.Thread(target=serve, daemon=True).start()
    try:
        yield settings.updated({"data": settings.data[0].replace(f":{port}", f":{ends[0].getsockname()[1]}")}), cut
    finally:
        cut()
        for end in ends:
            end.close()


@served
@pytest.mark.parametrize("name", ["postgres", "mariadb", "spark_connect"])
def test_a_server_that_goes_away_is_a_clear_error(name, request):
    with relayed(request.getfixturevalue(name)) as (settings, cut):
        with open_table(settings) as table:
            cut()
            with pytest.raises(InputError, match=r"was lost|Could not connect"):
                table.cells(["n"])
        with pytest.raises(InputError, match="Could not connect"):
            open_table(settings)


@served
def test_a_spark_connect_address_is_checked(spark_connect):
    with pytest.raises(InputError, match="not a Spark Connect address"):
        open_table(spark_connect.updated({"data": "sc://localhost:port"}))


SILENCED = """
import logging, sys, warnings
from audit_core import Settings
from audit_core.readers import open_table

def say(when):
    logging.getLogger("py4j").addHandler(handler := logging.StreamHandler(sys.stdout))
    logging.getLogger("py4j").error(f"logged {when}")
    logging.getLogger("py4j").removeHandler(handler)
    with warnings.catch_warnings(record=True) as caught:
        warnings.warn_explicit(f"warned {when}", UserWarning, "client.py", 1, module="pyspark.client")
    for each in caught:
        print(each.message)

settings = Settings(data=sys.argv[1:2], table=sys.argv[2])
first = open_table(settings)
with open_table(settings):
    first.close()
    say("while open")
say("afterwards")
"""


@served
def test_spark_is_silenced_only_while_a_table_is_open(spark_connect):
    line = [sys.executable, "-c", SILENCED, *spark_connect.data, spark_connect.table]
    assert subprocess.check_output(line, text=True) == "logged afterwards\nwarned afterwards\n"
