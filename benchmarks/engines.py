"""Counting in PostgreSQL and Spark, against fetching the audited columns from them into pandas.

bash .ci/services python benchmarks/engines.py [ROWS]
"""

import os
import sys

from harness import print_table, timed
from peers import DECISION, LABEL, PROTECTED, synthetic

from audit_core.runner import run
from audit_core.settings import Settings

AUDIT = Settings(protected=tuple(PROTECTED), label=LABEL, prediction=DECISION, favourable=("1",))
NEEDED = [*PROTECTED, LABEL, DECISION]
COLUMNS = (
    "id bigint, applied date, sex text, race text, age_band text, region text, income int, amount int, months int, "
    f"score float8, {DECISION} int, {LABEL} int"
)


def compared(title: str, address: str, table: str, fetch, rows: int) -> tuple[str, ...]:
    settings = AUDIT.updated({"data": address, "table": table})
    # Spark's first query compiles much of Spark.
    audit = run(settings)
    if audit.measurements != run(AUDIT.updated({"data": str(synthetic(rows, "parquet"))})).measurements:
        sys.exit(f"{title} disagrees with the file.")
    counting, _ = timed(lambda: run(settings), 3)
    alone, _ = timed(lambda: run(settings.updated({"person": "none"})), 3)
    fetching, frame = timed(fetch, 3)
    assert len(frame) == rows
    return title, f"{rows:,}", *(f"{each:.2f}" for each in (counting, alone, fetching))


def measure(postgres: str, spark: str, rows: int):
    import pandas as pd
    import psycopg
    from pyspark.sql import SparkSession

    with psycopg.connect(postgres, autocommit=True) as server:
        server.execute(f"CREATE TABLE loans ({COLUMNS})")
        with (
            server.cursor().copy("COPY loans FROM STDIN CSV HEADER") as copy,
            synthetic(rows, "csv").open("rb") as file,
        ):
            while block := file.read(1 << 20):
                copy.write(block)
        server.execute("VACUUM ANALYZE loans")
        select = f"SELECT {', '.join(NEEDED)} FROM loans"
        yield compared("PostgreSQL", postgres, "loans", lambda: pd.DataFrame(server.execute(select).fetchall()), rows)
        server.execute("DROP TABLE loans")
    path = str(synthetic(rows, "parquet").absolute())
    session = SparkSession.builder.remote(spark).create()
    yield compared("Spark Connect", spark, path, session.read.parquet(path).select(NEEDED).toPandas, rows)
    session.stop()


if __name__ == "__main__":
    servers = [os.environ.get(f"AUDIT_TUI_TEST_{name}", "") for name in ("POSTGRES", "SPARK_CONNECT")]
    if not all(servers):
        sys.exit("This needs servers: bash .ci/services python benchmarks/engines.py")
    print_table(
        ("Engine", "Rows", "Whole audit, seconds", "With --person none", "Only fetching the columns"),
        measure(*servers, int(sys.argv[1]) if sys.argv[1:] else 2_000_000),
    )
