"""Every file in a folder or a zip is read, or named as left out."""

import gzip
import shutil

import duckdb
import pytest

from audit_core import InputError, audit
from audit_core.readers.table_formats import table_format

ROWS = "sex,p\nF,1\nM,0\n"


def parquet(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    duckdb.execute("COPY (FROM (VALUES ('F', 1), ('M', 0)) t(sex, p)) TO ? (FORMAT parquet)", [str(path)])
    return path


def groups(data, column):
    return {each.group: each.value for each in audit(data, protected=column).select(metric="count")}


def test_files_are_known_by_content_and_the_rest_are_named(saved, tmp_path):
    parquet(tmp_path / "in/000001_0")
    parquet(tmp_path / "in/b.pq")
    saved(ROWS, "in/part-00002")
    saved(gzip.compress(ROWS.encode()), "in/d.packed")
    saved(ROWS, "elsewhere/e.csv")
    (tmp_path / "in/linked").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "in/loop").symlink_to(tmp_path / "in")
    aside = {"a.csv.bak": ROWS, "_old.csv": ROWS, "_SUCCESS": "", "LICENCE": "Free, for all.\nNo warranty.\n"}
    for name, text in aside.items():
        saved(text, f"in/{name}")
    result = audit(tmp_path / "in", protected="sex")
    assert result.get("rows_read").value == 10
    assert result.facts["reading"].endswith(
        "Left out, as not data: LICENCE, a.csv.bak and loop. Left out, as hidden: _SUCCESS and _old.csv."
    )


def test_members_of_a_zip_likewise(saved, tmp_path):
    saved(ROWS, "in/export")
    saved("About this export\n", "in/readme.txt")
    result = audit(shutil.make_archive(tmp_path / "one", "zip", tmp_path / "in"), protected="sex")
    assert (result.get("rows_read").value, "not data: readme.txt" in result.facts["reading"]) == (2, True)
    saved(ROWS, "in/more.csv")
    with pytest.raises(InputError, match=r"holds .*more\.csv"):
        audit(shutil.make_archive(tmp_path / "two", "zip", tmp_path / "in"), protected="sex")
    with pytest.raises(InputError, match="tar archive"):
        audit(shutil.make_archive(tmp_path / "two", "gztar", tmp_path / "in"), protected="sex")


def test_folder_names_are_decoded(tmp_path):
    one = parquet(tmp_path / "in/home%20town=S%C3%A3o%20Paulo%2FSP/0.parquet")
    assert groups(one, "home town") == groups(tmp_path / "in", "home town") == {"São Paulo/SP": 2}
    parquet(tmp_path / "in/home%20town=A+B/0.parquet")
    assert groups(tmp_path / "in", "home town") == {"São Paulo/SP": 2, "A+B": 2}


def test_a_blank_row_is_no_member_of_its_partition(saved, tmp_path):
    saved(ROWS + ",\nF,1\n", "in/year=2024/a.csv")
    assert groups(tmp_path / "in", "year") == {"2024": 3}


@pytest.mark.parametrize(
    ("name", "log"),
    [
        ("Delta Lake", "_delta_log/00000000000000000000.json"),
        ("Iceberg", "metadata/00001-a.metadata.json"),
        ("Hudi", ".hoodie/hoodie.properties"),
    ],
)
def test_a_table_with_a_log_is_refused_however_it_is_named(saved, tmp_path, name, log):
    table = tmp_path / "lake/hires"
    files = [parquet(table / f"data/year=2024/{number}.parquet") for number in range(2)]
    saved('{"a": 1}', f"lake/hires/{log}")
    packed = shutil.make_archive(tmp_path / "lake", "zip", table)
    for data in (table, table.parent, files[0].parent, files, files[0], packed):
        with pytest.raises(InputError, match=f"{name} format.*Export"):
            audit(data, protected="sex")


def test_like_names_are_no_table_format():
    assert table_format(["metadata/codes.json", "my_delta_log/a.csv", "_delta_log.csv", "metadata.json"]) == ""


def test_a_broken_link_is_refused_by_name(saved, tmp_path):
    saved("sex,p\nF,1\n", "parts/a.csv")
    (tmp_path / "parts/b.csv").symlink_to(tmp_path / "gone.csv")
    with pytest.raises(InputError, match=r"no file .*b\.csv"):
        audit(tmp_path / "parts", protected="sex")
