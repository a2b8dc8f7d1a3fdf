"""A database's types, collations and indexes change no value, group or sample."""

from collections import Counter

import duckdb
import pytest

from audit_core.counting.sample import text_rows
from audit_core.readers import open_table
from audit_core.runner import run
from audit_core.settings import Settings

served = pytest.mark.services
SINGLES = ["0.6999999", "0.7", "0.70000005", "16777216", "1e-7", "-3.4e38", "123456.79"]
SPELLINGS = ["'cote'", "'côte'", "'Cote'", "'cote '", "'Straße'", "'Strasse'"]
LONG = [f"'{'x' * 3000}{end}'" for end in "abab"]
MOMENTS = ["'2025-01-31 23:00:00.5'", "'2025-02-01 00:00:00'"]


def counted(table):
    return Counter(dict(table.workspace.rows(f"SELECT c0, n FROM {table.cells(['v'])}")))


def assert_alike(settings, making, tmp_path, kind, file_kind, values):
    rows = ", ".join(f"({value})" for value in [*values, values[0], "NULL"])
    making(settings, f"CREATE TABLE {{t}} (v {kind})", f"INSERT INTO {{t}} VALUES {rows}")
    cast = ", ".join(f"(CAST({value} AS {file_kind}))" for value in [*values, values[0], "NULL"])
    path = tmp_path / "same.parquet"
    duckdb.connect().execute(f"SET TimeZone = 'UTC'; COPY (FROM (VALUES {cast}) t(v)) TO '{path}'")
    with (
        open_table(settings.updated({"table": making.name(settings)})) as there,
        open_table(Settings(data=(str(path),))) as here,
    ):
        assert there.preview() == here.preview()
        assert counted(there) == counted(here)
        assert sorted(there.repeated("v", 9)) == sorted(here.repeated("v", 9))
        assert text_rows(there, ["v"], 3, seed=1).equals(text_rows(here, ["v"], 3, seed=1))


@served
@pytest.mark.parametrize(
    ("kind", "file_kind", "values"),
    [
        ("FLOAT", "FLOAT", SINGLES),
        ("FLOAT(7, 3)", "FLOAT", ["0.7", "12.125"]),
        ("DOUBLE", "DOUBLE", ["0.6999999999999999e0", "0.30000000000000004e0", "1e16", "1e-7", "3"]),
        ("DECIMAL(30, 10)", "DECIMAL(30, 10)", ["0.6999999999", "0", "-12345678901234567890.5"]),
        ("BIT(1)", "INT", ["1", "0"]),
        ("BIT(64)", "UBIGINT", ["49", "0", "18446744073709551615"]),
        ("TINYINT(1)", "INT", ["1", "0", "2"]),
        ("INT(5) ZEROFILL", "INT", ["7", "123456"]),
        ("BIGINT UNSIGNED", "UBIGINT", ["18446744073709551615", "9007199254740993"]),
        ("ENUM('no', 'yes', '2', '')", "TEXT", ["'yes'", "'no'", "'2'", "''"]),
        ("SET('a', 'b')", "TEXT", ["'a,b'", "'b'", "''"]),
        ("YEAR", "INT", ["2025", "1999"]),
        ("DATE", "DATE", ["'2025-01-31'", "'0900-01-01'"]),
        ("DATE", "TEXT", ["'0000-00-00'", "'2025-00-00'", "'2025-01-31'"]),
        ("DATETIME(6)", "TIMESTAMP", MOMENTS),
        ("DATETIME", "TEXT", ["'0000-00-00 00:00:00'", MOMENTS[1]]),
        ("TIMESTAMP(3) NULL", "TIMESTAMPTZ", MOMENTS),
        ("TIME(3)", "TIME", ["'09:05:00'", "'00:00:10.5'"]),
        ("TIME", "TEXT", ["'-100:00:01'", "'25:00:00'"]),
        ("VARBINARY(9)", "BLOB", ["'a'", "'A'", "'a '", "UNHEX('FF00')"]),
        ("BLOB", "BLOB", ["'a'", "UNHEX('C3A9')"]),
        ("VARCHAR(20) COLLATE utf8mb4_unicode_ci", "TEXT", SPELLINGS),
        ("VARCHAR(20) COLLATE utf8mb4_bin", "TEXT", SPELLINGS),
        ("VARCHAR(20) CHARACTER SET latin1", "TEXT", SPELLINGS),
        ("TEXT COLLATE utf8mb4_general_ci", "TEXT", [*SPELLINGS, "'🙂'", "'🙁'"]),
        ("TEXT", "TEXT", LONG),
        ("VARCHAR(4000)", "TEXT", LONG),
        ("JSON", "TEXT", ["'[1]'", "'[2]'"]),
        ("UUID", "UUID", ["'123e4567-e89b-12d3-a456-426614174000'"]),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_mariadb_reads_as_a_file_does(mariadb, making, tmp_path, kind, file_kind, values):
    narrow = mariadb.updated({"data": f"{mariadb.data[0]}?charset=latin1"})
    assert_alike(narrow, making, tmp_path, kind, file_kind, values)


@served
@pytest.mark.parametrize(
    ("kind", "file_kind", "values"),
    [
        ("real", "FLOAT", SINGLES),
        ("bit(1)", "TEXT", ["'1'", "'0'"]),
        ("citext", "TEXT", SPELLINGS),
        ("text COLLATE loose", "TEXT", SPELLINGS),
    ],
)
def test_postgres_reads_as_a_file_does(postgres, making, tmp_path, kind, file_kind, values):
    if kind == "citext":
        making(postgres, "CREATE EXTENSION IF NOT EXISTS citext")
    making(postgres, "CREATE COLLATION {t} (provider = icu, locale = 'und-u-ks-level1', deterministic = false)")
    assert_alike(postgres, making, tmp_path, kind.replace("loose", "{t}"), file_kind, values)


@pytest.mark.parametrize("collation", ["NOCASE", "RTRIM"])
def test_sqlite_reads_as_a_file_does(sqlite, making, tmp_path, collation):
    assert_alike(sqlite, making, tmp_path, f"TEXT COLLATE {collation}", "TEXT", SPELLINGS)


def test_spark_keeps_spellings_apart(spark, asking):
    query = f"SELECT v COLLATE UNICODE_CI_AI AS v FROM VALUES {', '.join(SPELLINGS)} t(v)"
    with open_table(asking(spark, query)) as table:
        assert counted(table) == Counter(each.strip("'") for each in SPELLINGS)


@served
def test_a_float_just_under_the_threshold_does_not_pass(mariadb, making):
    rows = ", ".join(["(1, 0.6999999)"] * 30 + ["(1, 0.7)"] * 10 + ["(0, 0.7)"] * 40)
    making(mariadb, "CREATE TABLE {t} (g BIT(1), score FLOAT)", f"INSERT INTO {{t}} VALUES {rows}")
    options = {"table": making.name(mariadb), "protected": "g", "score": "score", "threshold": "0.7"}
    audit = run(mariadb.updated({**options, "favourable": "high"}))
    assert {m.group: m.value for m in audit.measurements if m.metric == "selection_rate" and m.group} == {
        "0": 1,
        "1": 0.25,
    }


@pytest.fixture
def indexed(database, making):
    """Three thousand rows whose index has them in another order, and their values as they are stored."""
    values = [number * 7919 % 3001 for number in range(3000)]
    rows = ", ".join(f"({number}, {value}, '{'x' * 200}')" for number, value in enumerate(values))
    making(
        database,
        "CREATE TABLE {t} (id INTEGER PRIMARY KEY, v INTEGER UNIQUE, filler TEXT)",
        f"INSERT INTO {{t}} VALUES {rows}",
        "CREATE VIEW {t}_view AS SELECT * FROM {t}",
        "VACUUM ANALYZE {t}" if database.data[0].startswith("postgres") else "SELECT 1",
    )
    return making.name(database), values


def drawn(settings):
    with open_table(settings) as table:
        return list(text_rows(table, ["v"], 50, seed=5)["v"])


def drawn_from_file(saved, values):
    return drawn(Settings(data=(str(saved("v\n" + "".join(f"{value}\n" for value in values))),)))


def test_an_index_does_not_change_a_sample(database, indexed, saved):
    name, values = indexed
    assert drawn(database.updated({"table": name})) == drawn_from_file(saved, values)
    assert len(set(drawn(database.updated({"table": f"{name}_view"})))) == 50


@pytest.mark.parametrize(("ending", "rows"), [("", 3000), (" -- by value\n;", 3000), (" LIMIT 900", 900)])
def test_order_by_fixes_a_sample(database, indexed, saved, ending, rows):
    name, values = indexed
    ordered = database.updated({"table": "", "query": f"SELECT * FROM {name} ORDER BY v DESC{ending}"})
    assert drawn(ordered) == drawn_from_file(saved, sorted(values, reverse=True)[:rows])
