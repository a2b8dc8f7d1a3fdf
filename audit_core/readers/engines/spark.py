"""A table, a query or Parquet files in Apache Spark, by Spark Connect or through a master."""

import functools
import logging
import re
import subprocess
import threading
import warnings
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from typing import Any, ClassVar

from py4j.protocol import Py4JError, Py4JJavaError
from pyspark import SparkConf, SparkContext
from pyspark.errors import AnalysisException, ParseException, PySparkException
from pyspark.java_gateway import launch_gateway
from pyspark.logger import PySparkLogger
from pyspark.sql import SparkSession
from pyspark.sql.types import StringType

from ...errors import InputError, import_extra, suggest
from ...progress import briefly
from ...secrets import USER_PASSWORD
from ...settings import Settings
from ..workspace import Workspace
from .remote import LOST, STOPPING_SECONDS, RemoteTable, first_line, subquery
from .spark_files import SETTINGS, check_files, read_path

_ROWS, _NUMBERED = "audit_tui_rows", "audit_tui_numbered"
_SHARING = {"enabled": "true", "executorIdleTimeout": "15s", "shuffleTracking.timeout": "15s"}
"""Idle executors go back while the auditor reads. The app's model fits, in another process, would wait for them."""


def open_spark(workspace: Workspace, settings: Settings) -> "Spark":
    if USER_PASSWORD.search(settings.table) or USER_PASSWORD.search(settings.data[0]):
        raise InputError(
            "Spark takes no password in an address or path.",
            remedy="Give Spark Connect a token, as in sc://host:15002/;token=..., and keep storage keys in Spark.",
        )
    import_extra("pyarrow", "spark")
    return (SparkConnect if settings.data[0].lower().startswith("sc://") else SparkDriver)(workspace, settings)


@contextmanager
def _silenced() -> Iterator[None]:
    """PySpark would print each failure, with the values in it, over the screen.

    Each table adds and removes filters of its own, since tables are not closed in the order of their opening.
    """
    loggers = [logging.getLogger("py4j")]
    loggers += map(PySparkLogger.getLogger, ("SQLQueryContextLogger", "DataFrameQueryContextLogger"))
    nothing, ignored = logging.Filter("no such logger"), ("ignore", None, Warning, re.compile(r"pyspark\."), 0)
    filters: Any = warnings.filters
    filters.insert(0, ignored)
    for logger in loggers:
        logger.addFilter(nothing)
    yield
    for logger in loggers:
        logger.removeFilter(nothing)
    with suppress(ValueError):
        filters.remove(ignored)


class Spark(RemoteTable):
    """Spark renames the columns by position in a view of our own session, so no name is ever written in SQL."""

    _session: Any = None

    def __init__(self, workspace: Workspace, settings: Settings) -> None:
        self._while_open = ExitStack()
        self._while_open.enter_context(_silenced())
        super().__init__(workspace, settings)

    def close(self) -> None:
        self._while_open.close()
        super().close()

    @abstractmethod
    def start(self) -> Any:
        """A session of this table's own."""

    def connect(self) -> list[str]:
        source = self.query and subquery(self.query)
        self._session = spark = self.start()
        self.engine = f"Spark {spark.version}"
        spark.conf.set("spark.sql.session.timeZone", "UTC")
        spark.conf.set("spark.sql.variable.substitute", "false")
        for name, value in SETTINGS.items():
            spark.conf.set(name, value)
        rows = spark.sql(f"SELECT * FROM {source} audited") if source else self._find()
        renamed = rows.toDF(*(f"c{position}" for position in range(len(rows.columns))))
        # A collation that overlooks case or accents would make one group of different spellings.
        self._rows = renamed.select(
            [
                renamed[each.name].cast(StringType()) if isinstance(each.dataType, StringType) else each.name
                for each in renamed.schema
            ]
        )
        self._rows.createOrReplaceTempView(_ROWS)
        check_files(spark, _ROWS, self.query)
        return list(rows.columns)

    def _find(self) -> Any:
        if "/" in self.table or self.table.lower().endswith(".parquet"):
            return read_path(self._session, self.table)
        with suppress(ParseException):
            if self.table and self._session.catalog.tableExists(self.table):
                return self._session.table(self.table)
        known = [row.tableName for row in self._session.sql("SHOW TABLES").collect()]
        raise InputError(
            f"No table named '{self.table}' at {self.place}." if self.table else "Name a --table, or give a --query.",
            remedy=f"{suggest(self.table, known) if known else ''} For Parquet files, give --table their path.".strip(),
        )

    def relation(self) -> str:
        return _ROWS

    def numbered(self, columns: Sequence[str]) -> tuple[str, str]:
        """ROW_NUMBER would send every row through one machine, so Spark numbers them where they are."""
        wanted = list(map(self.local, columns))
        self.ask(lambda: self._rows.select(*wanted).zipWithIndex("place").createOrReplaceTempView(_NUMBERED))
        return "place + 1", _NUMBERED

    def fetch(self, sql: str, names: Sequence[str]) -> AbstractContextManager[str]:
        return self._registered(self._session.sql(sql).toDF(*names).toArrow())

    @contextmanager
    def _registered(self, rows: Any) -> Iterator[str]:
        self.workspace.db.register("fetched", rows)
        try:
            yield "fetched"
        finally:
            self.workspace.db.unregister("fetched")

    def interrupt(self) -> None:
        self._session.interruptAll()

    def explain(self, error: Exception) -> InputError | None:
        if not isinstance(error, PySparkException | Py4JError | ConnectionError):
            return None
        said = str(error.java_exception) if isinstance(error, Py4JJavaError) else str(error)
        if "JAVA_GATEWAY_EXITED" in said:
            return InputError("Spark could not be started.", remedy="Install Java 17 or 21, or set JAVA_HOME to it.")
        if isinstance(error, AnalysisException):
            return InputError(
                f"{self.place} refused the query: {first_line(re.split(r' ?SQLSTATE', said)[0])}",
                remedy="Give a table, the path of Parquet files or one SELECT. audit-tui never writes to Spark.",
            )
        # What follows is Java's call stack, which mentions the context and the master whatever went wrong.
        said = re.split(r"\n\s*(?:at |JVM stacktrace)", said)[0]
        kind = re.search(r"\[([A-Z]+_[A-Z_.]+)\]", said)
        condition = kind[1] if kind else ""
        if condition.startswith(("CANNOT_READ_FILE", "FAILED_READ_FILE")):
            return InputError(f"A file of {self.name} is damaged, gone or not Parquet.", "Check the files.")
        if not condition and re.search("UNAUTHENTICATED|PERMISSION_DENIED", said):
            return InputError(f"{self.place} refused the connection.", "Check the token: sc://host:15002/;token=...")
        gone = re.search("UNAVAILABLE|RETRIES_EXCEEDED|INVALID_HANDLE|SparkContext|[Mm]aster", condition or said)
        if gone or not isinstance(error, PySparkException | Py4JJavaError):
            lost = f"The connection to {self.place} was lost." if self.engine else f"Could not connect to {self.place}."
            return InputError(lost, remedy=LOST)
        # A failed task's message may quote a value, so only its kind is passed on.
        return InputError(
            f"The query failed in Spark ({condition or type(error).__name__}).",
            remedy="Run it in Spark's own shell, or see the cluster's logs, for the cause.",
        )


class SparkConnect(Spark):
    def start(self) -> Any:
        import_extra("grpc", "spark")
        from pyspark.sql.connect.client.retries import DefaultPolicy
        from pyspark.sql.connect.session import SparkSession as ConnectSession

        try:
            session = ConnectSession("sc" + self.address[2:])
        except ValueError:
            raise InputError(f"{self.place} is not a Spark Connect address.", "Write it as sc://host:15002.") from None
        # By default, a server that is not there is tried for ten minutes.
        session.client.set_retry_policies([DefaultPolicy(max_retries=3)])
        return session

    def close(self) -> None:
        if self._session:
            briefly(self._release, STOPPING_SECONDS)
            self._session.client.close()
        super().close()

    def _release(self) -> None:
        with suppress(Exception):
            self._session.client.release_session()


@functools.cache
def _java() -> Any:
    """One for the life of the process. Its log may quote values, and would be written over the screen."""
    return launch_gateway(popen_kwargs={"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL})


class SparkDriver(Spark):
    """This process drives the cluster. Spark allows it one context, which open tables share."""

    _sharing: ClassVar[set["SparkDriver"]] = set()
    _lock = threading.Lock()
    _started: ClassVar[list[SparkContext]] = []
    """The context, if it was started here and not by a program that uses the Python API."""

    def start(self) -> Any:
        with self._lock:
            context = SparkContext._active_spark_context
            if not context:
                conf = SparkConf(_jvm=_java().jvm).setMaster(self.address).setAppName("audit-tui")
                # The web UI would show the queries to anyone who can reach this machine.
                conf.setIfMissing("spark.ui.enabled", "false")
                # It stays empty, but would be made in the current folder.
                conf.setIfMissing("spark.sql.warehouse.dir", str(self.workspace.path()))
                if self.address.startswith("local"):
                    conf.set("spark.driver.host", "127.0.0.1").set("spark.driver.bindAddress", "127.0.0.1")
                else:
                    for name, value in _SHARING.items():
                        conf.setIfMissing(f"spark.dynamicAllocation.{name}", value)
                context = SparkContext(conf=conf, gateway=_java())
                self._started.append(context)
            elif context.master != self.address:
                raise InputError(
                    f"This process is already using Spark at {context.master}.",
                    remedy="Use that address, close its data first, or use Spark Connect.",
                )
            self._sharing.add(self)
            return SparkSession(context).newSession()

    def close(self) -> None:
        """The last table gives the executors back to the cluster."""
        if self in self._sharing:
            with self._lock:
                self._sharing.remove(self)
                if self._started and not self._sharing:
                    with suppress(Py4JError, ConnectionError):
                        self._started.pop().stop()
        super().close()
