"""Spark reads every current row of the files that it is given, or they are refused."""

import uuid

import pandas as pd
import pytest

from audit_core.errors import InputError
from audit_core.readers import open_table

LOGS = {
    "Delta Lake": "_delta_log/00000000000000000000.json",
    "Iceberg": "metadata/v1.metadata.json",
    "Hudi": ".hoodie/hoodie.properties",
}


@pytest.fixture
def lake(tmp_path):
    """Makes a folder in which each Parquet file has ten rows."""

    def make(*names):
        folder = tmp_path / f"my lake, é {uuid.uuid4().hex[:6]}"
        for path in (folder / name for name in names):
            path.parent.mkdir(parents=True, exist_ok=True)
            if path.suffix == ".parquet":
                pd.DataFrame({"g": list("ab") * 5, "two\nlines [x]": 1}).to_parquet(path)
            else:
                path.write_text("{}")
        return folder

    return make


def people(spark, table="", query=""):
    with open_table(spark.updated({"table": str(table), "query": query})) as opened:
        return opened.workspace.rows(f"SELECT sum(n) FROM {opened.cells(opened.columns[:1])}")[0][0]


@pytest.mark.parametrize("kind", LOGS)
def test_a_table_with_a_log_is_not_read_as_a_heap(spark, lake, kind):
    folder = lake("data/year=1/old.parquet", "data/year=1/new.parquet", LOGS[kind])
    for source in (
        {"table": f"{folder}/"},
        {"table": folder / "data/year=1"},
        {"table": folder / "data/year=1/old.parquet"},
        {"table": folder.parent / "*/data"},
        {"query": f"SELECT 1 AS g WHERE 'a' IN (SELECT g FROM parquet.`{folder}/data`)"},
    ):
        with pytest.raises(InputError, match=f"in the {kind} format"):
            people(spark, **source)


@pytest.mark.services
def test_a_session_with_the_library_reads_through_it(spark_master, lake, monkeypatch):
    from pyspark.sql.datasource import DataSource, DataSourceReader

    from audit_core.readers.engines.spark import SparkDriver

    class Current(DataSourceReader):
        def read(self, partition):
            yield from [("a",)] * 7

    class Library(DataSource):
        """Stands in for Delta Lake's, which is not on PyPI."""

        name = classmethod(lambda cls: "delta")

        def schema(self):
            return "g string"

        def reader(self, schema):
            return Current()

    def start(self, start=SparkDriver.start):
        session = start(self)
        session.dataSource.register(Library)
        return session

    monkeypatch.setattr(SparkDriver, "start", start)
    assert people(spark_master, lake("old.parquet", "new.parquet", LOGS["Delta Lake"])) == 7


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (["a.parquet", "late/b.parquet"], r"hold 20 rows, of which Spark would read 10.*late/b\.parquet"),
        (["a.parquet", "year=1/b.parquet"], r"hold 20 rows, of which Spark would read 10.*/a\.parquet"),
        (["year=1/a.parquet", "year=1/_b.parquet"], "starts with _ or a dot"),
        (["a.parquet", ".b.parquet"], "starts with _ or a dot"),
    ],
)
def test_a_file_that_spark_would_skip_is_refused(spark, lake, names, cause):
    with pytest.raises(InputError, match=cause):
        people(spark, lake(*names))


def test_an_empty_file_is_named(spark, lake):
    folder = lake("a.parquet")
    (folder / "b.parquet").touch()
    with pytest.raises(InputError, match=r"b\.parquet, of 0 bytes"):
        people(spark, folder)


def test_an_ordinary_folder_is_read_whole(spark, lake):
    folder = lake("t/y=1/r=a%3Ab/a.parquet", "t/y=2/r=c d/a.parquet", "t/y=2/r=c d/._a.parquet", "metadata/notes.json")
    (folder / "t/_SUCCESS").touch()
    assert people(spark, folder / "t") == 20
    assert people(spark, query=f"SELECT g FROM parquet.`{folder}/t` WHERE y = 2") == 10
    assert people(spark, folder / "t/*/*/a.parquet") == 20


@pytest.mark.parametrize("kind", ["csv", "json"])
def test_text_that_spark_parses_leniently_is_refused(spark, saved, kind):
    path = saved('{"g": "a"}\n{"g": "b\n{"g": "c"}\n')
    with pytest.raises(InputError, match=f"is {kind.upper()}, whose malformed rows"):
        people(spark, query=f"SELECT * FROM {kind}.`{path}`")


@pytest.mark.services
def test_a_table_of_the_catalogue_is_checked_too(spark_master, lake):
    from pyspark.sql import SparkSession

    sql = SparkSession.builder.getOrCreate().sql
    parts = ("y=1/a.parquet", "y=2/a.parquet")

    def made(folder, using="parquet"):
        name = f"t{uuid.uuid4().hex}"
        sql(f"CREATE TABLE {name} (g string, y int) USING {using} PARTITIONED BY (y) LOCATION '{folder}'")
        sql(f"MSCK REPAIR TABLE {name}")
        return name

    assert people(spark_master, plain := made(lake(*parts))) == 20
    assert people(spark_master, query=f"SELECT g FROM {plain} WHERE y = 1") == 10
    assert people(spark_master, query=f"SELECT g FROM {plain} WHERE y = 3") is None
    late = made(folder := lake(*parts))
    (folder / "y=1").rename(folder / "y=3")
    (folder / "y=1").mkdir()
    for name, cause in (
        (late, r"would leave out: .*y=3/a\.parquet"),
        (made(lake(*parts, LOGS["Delta Lake"])), "Delta Lake"),
        (made(lake(*parts), "parquet OPTIONS (ignoreCorruptFiles true)"), "(?i)ignoreCorruptFiles"),
        (made(lake("y=1/a.csv"), "csv OPTIONS (mode 'DROPMALFORMED')"), "is CSV"),
    ):
        with pytest.raises(InputError, match=cause):
            people(spark_master, name)
