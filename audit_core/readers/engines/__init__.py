"""Databases and Spark, where the rows stay."""

from ...errors import InputError, import_extra
from ...secrets import is_spark
from ...settings import Settings
from ...settings.reading import FILE_LAYOUT
from ..table import SourceTable
from ..workspace import Workspace

_FILE_OPTIONS = (*FILE_LAYOUT, "join", "key")


def open_remote(workspace: Workspace, settings: Settings) -> SourceTable:
    if len(settings.data) > 1:
        raise InputError("An address cannot be read together with other data.", "Give it alone, with --table.")
    if settings.table and settings.query:
        raise InputError("Both --table and --query say which rows to read.", remedy="Keep one of them.")
    if given := [name.replace("_", "-") for name in _FILE_OPTIONS if getattr(settings, name)]:
        raise InputError(f"--{given[0]} is for files.", remedy="Leave it out; --query can rename and join.")
    if is_spark(settings.data[0]):
        import_extra("pyspark", "spark")
        from .spark import open_spark

        return open_spark(workspace, settings)
    import_extra("sqlalchemy", "sql")
    from .database import Database, parsed
    from .mysql import MySql
    from .postgres import Postgres
    from .sqlite import Sqlite

    kinds = {"postgresql": Postgres, "sqlite": Sqlite, "mysql": MySql, "mariadb": MySql}
    return kinds.get(parsed(settings.data[0]).get_backend_name(), Database)(workspace, settings)
