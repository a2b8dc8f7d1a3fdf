"""The same synthetic rows in a Parquet file, in SQLite, in PostgreSQL, in MariaDB and in Spark."""

import os
import random
import sys
import uuid
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import duckdb
import pandas as pd
import pytest
import sqlalchemy as sa
from sqlalchemy.dialects import mysql

from audit_core.readers import open_table
from audit_core.settings import Settings

COLUMNS = {
    "id": sa.BigInteger(),
    "Sex at Birth": sa.Text(),
    'a "b"; `c` 5% :d ${e}.f': sa.Text(),
    "select": sa.Boolean(),
    "n": sa.Integer(),
    "âge": sa.Double(),
    "grade": sa.REAL(),
    "fee": sa.Numeric(6, 2),
    "day": sa.Date(),
    "moment": sa.DateTime(timezone=True),
    "score": sa.Double(),
    "repaid": sa.Boolean(),
    "approved": sa.Text(),
}
DATABASES = ["sqlite", *(pytest.param(name, marks=pytest.mark.services) for name in ("postgres", "mariadb"))]
SPARKS = [pytest.param(name, marks=pytest.mark.services) for name in ("spark_connect", "spark_master")]


def _rows():
    chance = random.Random(8)
    for number in range(1500):
        sex, score = chance.choice(["Female", "Male", "male ", "", None, "Ünknown\\'"]), chance.random()
        yield (
            2**53 + number,
            sex,
            chance.choice(["x;y", 'say "z"', "line\nbreak", "日本"]),
            chance.choice([True, False, None]),
            chance.choice([1, 2, None]),
            chance.choice([None, 1e-7, 1e16, *map(float, range(18, 80))]),
            chance.choice([0.1, 2.5, 3.0]),
            chance.choice([Decimal("0.00"), Decimal("12.50"), None]),
            date(2025, 1, 1) + timedelta(chance.randrange(120)),
            datetime(2025, 1, 31, 20, 0, 0, 500_000, UTC) + timedelta(hours=chance.randrange(8)),
            score,
            None if number % 50 == 0 else chance.random() < score,
            "yes" if score + 0.2 * (sex == "Male") > 0.5 else "no",
        )


def _served(name):
    variable = f"AUDIT_TUI_TEST_{name.upper()}"
    if variable not in os.environ:
        pytest.skip(f"{variable} is not set; run the tests with: bash .ci/services COMMAND")
    return os.environ[variable]


def _load(engine, name, schema=None, **kinds):
    columns = (sa.Column(column, kind) for column, kind in (COLUMNS | kinds).items())
    table = sa.Table(name, sa.MetaData(), *columns, schema=schema)
    with engine.begin() as connection:
        table.create(connection)
        # The names would be taken for parameters in a plain insert.
        marks = ", ".join(["?" if engine.name == "sqlite" else "%s"] * len(COLUMNS))
        rows = [row if engine.name == "postgresql" else tuple(map(_plain, row)) for row in _rows()]
        connection.exec_driver_sql(
            f"INSERT INTO {engine.dialect.identifier_preparer.format_table(table)} VALUES ({marks})", rows
        )


def _plain(value):
    """Only numbers and text."""
    value = value.replace(tzinfo=None) if isinstance(value, datetime) else value
    return str(value).lower() if isinstance(value, bool | date | Decimal) else value


@pytest.fixture(scope="session")
def parquet(tmp_path_factory):
    path = tmp_path_factory.mktemp("engines") / "loans.parquet"
    frame = pd.DataFrame(list(_rows()), columns=list(COLUMNS))
    frame = frame.astype({"select": "boolean", "repaid": "boolean", "n": "Int32", "grade": "float32"})
    duckdb.connect().from_df(frame).project("* REPLACE (fee::DECIMAL(6, 2) AS fee)").write_parquet(str(path))
    return Settings(data=(str(path),))


@pytest.fixture(scope="session")
def sqlite(tmp_path_factory):
    address = f"sqlite:///{tmp_path_factory.mktemp('engines') / 'loans #1.db'}"
    engine = sa.create_engine(address, poolclass=sa.NullPool)
    _load(engine, "Loan Decisions", fee=sa.Text())
    return Settings(data=(address,), table="Loan Decisions")


@pytest.fixture(scope="session")
def owner():
    """The test server, with every right."""
    url = sa.make_url(_served("postgres")).set(drivername="postgresql+psycopg")
    return sa.create_engine(url, isolation_level="AUTOCOMMIT", poolclass=sa.NullPool)


@pytest.fixture(scope="session")
def postgres(owner):
    schema = f"test_{uuid.uuid4().hex}"
    with owner.connect() as connection:
        connection.exec_driver_sql(f"CREATE SCHEMA {schema}")
        _load(owner, "loaded", schema)
        # Single inserts fill gaps in earlier pages, and a sample goes by the order in which rows are stored.
        connection.exec_driver_sql(f'CREATE TABLE {schema}."Loan Decisions" AS TABLE {schema}.loaded ORDER BY id')
        # A server's own time zone must not move anyone into another month.
        address = f"{_served('postgres')}?options=-cTimeZone%3DAsia/Tokyo&application_name={schema}"
        yield Settings(data=(address,), table=f"{schema}.Loan Decisions")
        connection.exec_driver_sql(f"DROP SCHEMA {schema} CASCADE")


@pytest.fixture(scope="session")
def mariadb_owner():
    """A database of this test run's own, with every right."""
    url = sa.make_url(_served("mariadb")).set(drivername="mysql+pymysql")
    name = f"test_{uuid.uuid4().hex}"
    with sa.create_engine(url, poolclass=sa.NullPool).connect() as connection:
        connection.exec_driver_sql(f"CREATE DATABASE {name}")
        options = {"isolation_level": "AUTOCOMMIT", "connect_args": {"init_command": "SET time_zone = '+00:00'"}}
        yield sa.create_engine(url.set(database=name), poolclass=sa.NullPool, **options)
        connection.exec_driver_sql(f"DROP DATABASE {name}")


@pytest.fixture(scope="session")
def mariadb(mariadb_owner):
    # MariaDB has no booleans.
    truth = sa.Enum("true", "false")
    _load(mariadb_owner, "Loan Decisions", grade=sa.FLOAT(), moment=mysql.TIMESTAMP(fsp=6), select=truth, repaid=truth)
    return Settings(data=(f"{_served('mariadb')}/{mariadb_owner.url.database}",), table="Loan Decisions")


@pytest.fixture(scope="session")
def spark_connect(parquet):
    return Settings(data=(_served("spark_connect"),), table=parquet.data[0])


@pytest.fixture(scope="session")
def spark_master(parquet):
    settings = Settings(data=(_served("spark_master"),), table=parquet.data[0])
    # Spark's workers would otherwise take the first Python on the path, which may lack PyArrow.
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    # While one table is open, the others share its context and start at once.
    with open_table(settings):
        yield settings


@pytest.fixture(params=DATABASES + SPARKS)
def remote(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(params=DATABASES)
def database(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(params=SPARKS)
def spark(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def making(request):
    """Runs statements with every right in a database, where `{t}` is a new name. Returns the last one's rows."""
    name = f"t{uuid.uuid4().hex}"

    def make(settings, *statements):
        [address] = settings.data
        if address.startswith("sqlite"):
            engine = sa.create_engine(address, isolation_level="AUTOCOMMIT", poolclass=sa.NullPool)
        else:
            engine = request.getfixturevalue("mariadb_owner" if address.startswith("mysql") else "owner")
        with engine.connect().execution_options(no_parameters=True) as connection:
            for statement in statements:
                result = connection.exec_driver_sql(statement.replace("{t}", make.name(settings)))
            return result.all() if result.returns_rows else None

    make.name = lambda settings: "".join(settings.table.rpartition(".")[:2]) + name
    return make


@pytest.fixture
def asking():
    """The same source with a query, in which `{rows}` is its table."""

    def ask(settings, query):
        mark = "`" if settings.data[0].startswith("mysql") else '"'
        rows = ".".join(f"{mark}{part}{mark}" for part in settings.table.split("."))
        rows = f"parquet.`{settings.table}`" if "/" in settings.table else rows
        return settings.updated({"table": "", "query": query.replace("{rows}", rows)})

    return ask
