"""No address and no query gets a database to write."""

import hashlib
from pathlib import Path

import pytest

from audit_core.errors import InputError
from audit_core.readers import open_table
from audit_core.readers.engines.postgres import Postgres

served = pytest.mark.services
POSTGRES_WRITER = (
    "CREATE TABLE {t} (a int)",
    "CREATE SEQUENCE {t}_next",
    "CREATE FUNCTION {t}_add() RETURNS int LANGUAGE sql AS 'INSERT INTO {t} VALUES (1) RETURNING a'",
)
POSTGRES_WRITTEN = "SELECT (SELECT count(*) FROM {t}), is_called FROM {t}_next"


def with_option(settings, option):
    [address] = settings.data
    return settings.updated({"data": f"{address}{'&' if '?' in address else '?'}{option}"})


def read(settings, query):
    with open_table(settings.updated({"table": "", "query": query})) as table:
        return table.preview()


@served
@pytest.mark.parametrize(
    "option",
    ["autocommit=true", "autocommit=false", "AutoCommit=1", "isolation_level=AUTOCOMMIT", "target_session_attrs=any"],
)
def test_postgres_writes_nothing(postgres, making, option):
    making(postgres, *POSTGRES_WRITER)
    name = making.name(postgres)
    for query in (
        f"SELECT {name}_add()",
        f"SELECT nextval('{name}_next')",
        f"WITH added AS (INSERT INTO {name} VALUES (1) RETURNING a) SELECT * FROM added",
        f"SELECT set_config('transaction_' || 'read_only', 'off', true), nextval('{name}_next')",
        f"SELECT set_config('transaction_read_only', NULL, true), nextval('{name}_next')",
        f"SELECT set_config('default_transaction_read_only', 'off', false), {name}_add()",
        f"SET TRANSACTION READ WRITE; SELECT {name}_add()",
        f"SELECT 1 AS a INTO {name}_copy",
    ):
        with pytest.raises(InputError, match=r"refused the query|single SELECT"):
            read(with_option(postgres, option), query)
    assert making(postgres, POSTGRES_WRITTEN) == [(0, False)]


@served
def test_rows_are_rolled_back_if_a_function_makes_the_transaction_writable(postgres, making):
    body = "BEGIN RESET transaction_read_only; RETURN {t}_add(); END"
    making(postgres, *POSTGRES_WRITER, f"CREATE FUNCTION {{t}}_reset() RETURNS int LANGUAGE plpgsql AS '{body}'")
    with pytest.raises(InputError, match=r"read-only transaction|cannot be reset"):
        read(with_option(postgres, "autocommit=true"), f"SELECT {making.name(postgres)}_reset()")
    assert making(postgres, POSTGRES_WRITTEN) == [(0, False)]


@served
def test_a_driver_that_commits_each_statement_is_refused(postgres, making, monkeypatch):
    making(postgres, *POSTGRES_WRITER)
    monkeypatch.setattr(Postgres, "overruled", ())
    with pytest.raises(InputError, match="did not keep a read-only transaction"):
        read(with_option(postgres, "autocommit=true"), f"SELECT {making.name(postgres)}_add()")
    assert making(postgres, POSTGRES_WRITTEN) == [(0, False)]


def test_an_option_that_is_not_applied_is_named(database):
    with open_table(with_option(database, "autocommit=true")) as table:
        assert len(table.preview(0, 2)) == 2
        assert "autocommit" in table.notes[-1]


@served
@pytest.mark.parametrize("option", ["autocommit=true", "client_flag=65536", "sql_mode=ANSI"])
def test_mariadb_writes_nothing(mariadb, making, option):
    # MyISAM has no rollback, so only a refusal keeps this table empty.
    [(folder,)] = making(
        mariadb,
        "CREATE TABLE {t} (a int) ENGINE = MyISAM",
        "CREATE SEQUENCE {t}_next",
        "CREATE FUNCTION {t}_add() RETURNS int BEGIN INSERT INTO {t} VALUES (1); RETURN 1; END",
        "CREATE FUNCTION {t}_reset() RETURNS int BEGIN SET SESSION tx_read_only = 0; RETURN {t}_add(); END",
        "SELECT @@secure_file_priv",
    )
    name = making.name(mariadb)
    for query in (
        f"SELECT {name}_add()",
        f"SELECT {name}_reset()",
        f"SELECT NEXTVAL({name}_next)",
        f"SELECT 1; COMMIT; INSERT INTO {name} VALUES (1)",
        f"DROP TABLE {name}",
        f"SELECT 1 INTO OUTFILE '{folder}{name}'",
        f"SELECT 1) a UNION SELECT * INTO DUMPFILE '{folder}{name}' FROM (SELECT 1",
    ):
        with pytest.raises(InputError, match=r"refused the query|single SELECT"):
            read(with_option(mariadb, option), query)
    with pytest.raises(InputError, match="init_command"):
        read(with_option(mariadb, f"init_command=INSERT INTO {name} VALUES (1)"), "SELECT 1")
    assert making(mariadb, "SELECT count(*), NEXTVAL({t}_next) FROM {t}") == [(0, 1)]
    assert not Path(folder, name).exists()


@served
def test_an_unknown_option_is_named(mariadb):
    with pytest.raises(InputError, match=r"cannot use an option.*'colour'"):
        open_table(with_option(mariadb, "colour=red"))


@pytest.mark.parametrize("option", ["mode=rwc&uri=true", "isolation_level=AUTOCOMMIT"])
def test_sqlite_writes_nothing(sqlite, option, tmp_path):
    path = Path(sqlite.data[0].removeprefix("sqlite:///"))
    before = hashlib.sha256(path.read_bytes()).digest()
    for query in (
        'DELETE FROM "Loan Decisions" RETURNING n',
        f"VACUUM INTO '{tmp_path / 'copy.db'}'",
        f"ATTACH '{tmp_path / 'other.db'}' AS other",
        "PRAGMA journal_mode = WAL",
    ):
        with pytest.raises(InputError, match="refused the query"):
            read(with_option(sqlite, option), query)
    assert hashlib.sha256(path.read_bytes()).digest() == before
    assert not list(tmp_path.iterdir())
