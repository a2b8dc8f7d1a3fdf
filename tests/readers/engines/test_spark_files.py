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


def test_text_is_read_if_every_line_is_a_row(spark, saved):
    whole = saved('{"g": "a"}\n\n{"g": "b"}\n', "whole.json")
    assert people(spark, query=f"SELECT * FROM json.`{whole}`") == 2
    broken = saved('{"g": "a"}\n{"g": "b\n{"g": "c"}\n', "broken.json")
    with pytest.raises(InputError, match="has 3 lines, of which Spark reads 2"):
        people(spark, query=f"SELECT g FROM json.`{broken}`")


@pytest.mark.services
@pytest.mark.parametrize(
    ("rows", "options", "read"),
    [
        ("a,1\nb,2\nc,3\n", "", 3),
        ("a,1\nb,two\nc,3\n", ", mode 'DROPMALFORMED'", 2),
        ('"a,1\nb",2\nc,3\n', ", multiLine true", 2),
    ],
)
def test_a_csv_table_is_checked_against_its_lines(spark_master, saved, rows, options, read):
    from pyspark.sql import SparkSession

    name, folder = f"t{uuid.uuid4().hex}", saved(f"g,y\n{rows}", "text/rows.csv").parent
    create = f"CREATE TABLE {name} (g string, y int) USING csv OPTIONS (header true{options}) LOCATION '{folder}'"
    SparkSession.builder.getOrCreate().sql(create)
    if read == 3:
        assert people(spark_master, name) == 3
    else:
        with pytest.raises(InputError, match="has 4 lines, of which Spark reads 2"):
            people(spark_master, name)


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
    ):
        with pytest.raises(InputError, match=cause):
            people(spark_master, name)
