"""Input past a stated limit is refused, under a memory cap that the unchecked input would break."""

import gzip
import os
import resource
import zipfile
from pathlib import Path

import openpyxl
import pytest

from audit_core import InputError, audit
from audit_core.readers.workspace import Workspace
from support import command

CAP = 1_500_000_000


def capped():
    resource.setrlimit(resource.RLIMIT_DATA, (CAP, CAP))


def wide(path):
    path.write_text("g," + ",".join(f"c{n}" for n in range(6000)) + "\n" + ("A" + ",1" * 6000 + "\n") * 3)


def long_cell(path):
    path.write_text("g,h\n" + "A,1\n" * 500 + "A," + "x" * 30_000_000 + "\n")


def identifiers(path):
    path.write_text("g,h\n" + "".join(f"id{n // 10},1\n" for n in range(200_000)))


def intersections(path):
    path.write_text("g,h\n" + "".join(f"a{n},b{(n + step) % 400}\n" for n in range(400) for step in range(10)))


def gzip_bomb(path):
    path.write_bytes(gzip.compress(b"g,h\n") + gzip.compress(b"A,1\n" * 2_500_000) * 300)


def zip_bomb(path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.csv", "g,h\nA,1\n")
        archive.filelist[0].file_size = 4_000_000_000


def far_cell(path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "g", "stray"
    book.save(path)


@pytest.mark.parametrize("write", [wide, long_cell, identifiers, intersections, gzip_bomb, zip_bomb, far_cell])
def test_data_past_a_limit(tmp_path, write):
    write(tmp_path / "data")
    done = command("run", tmp_path / "data", "--protected", "g", "--protected", "h", preexec_fn=capped)
    assert (done.returncode, "limit" in done.stderr) == (2, True), done.stderr


@pytest.mark.parametrize("above", [0, 500])
@pytest.mark.parametrize("letter", ["x", "語"])
def test_the_row_limit_counts_characters(saved, letter, above):
    def rows_read(length):
        text = "g\tnote\n" + "A\t1\n" * above + "B\t" + letter * (length - 2) + "\nA\t2\n"
        return audit(saved(text), protected="g").get("rows_read").value

    assert rows_read(2_000_000) == above + 2
    with pytest.raises(InputError, match=f"Line {above + 2} .* 2,000,000 characters"):
        rows_read(2_000_001)


def test_many_cores_take_no_more_memory(monkeypatch):
    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    workspace = Workspace()
    assert workspace.rows("SELECT current_setting('memory_limit'), current_setting('threads')") == [("953.6 MiB", 4)]
    workspace.close()


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize("content", [gzip.compress(b"g,p\nA,1\n"), b"Title\n\ng,p\nA,1\n"], ids=["packed", "titled"])
def test_a_full_temporary_folder_is_not_blamed_on_the_file(saved, monkeypatch, content):
    monkeypatch.setattr(Workspace, "new_file", lambda _: Path("/dev/full"))
    with pytest.raises(InputError, match=r"^The temporary folder .* is full.*TMPDIR"):
        audit(saved(content), protected="g")


def test_no_room_to_spill_is_not_blamed_on_the_file():
    workspace = Workspace()
    workspace.rows("SET memory_limit = '20MB'; SET max_temp_directory_size = '1MB'")
    with pytest.raises(InputError, match=r"^The temporary folder .* is full"):
        workspace.rows("CREATE TABLE large AS SELECT hash(range) FROM range(10_000_000)")
    workspace.close()


ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1},' * 9}]\n" for n in range(1, 12))


@pytest.mark.parametrize("text", [ALIASES, "a: " + "[" * 100_000, "#" * 2_000_000], ids=["aliases", "depth", "size"])
def test_yaml_past_a_limit(saved, text):
    done = command("run", "--spec", saved(text, "spec.yaml"), preexec_fn=capped)
    assert (done.returncode, "limit" in done.stderr) == (2, True), done.stderr
