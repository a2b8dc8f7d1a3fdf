"""Input past a stated limit is refused, under a memory cap that the unchecked input would break."""

import gzip
import resource
import zipfile

import openpyxl
import pytest

from support import command

CAP = 1_500_000_000


def capped():
    resource.setrlimit(resource.RLIMIT_DATA, (CAP, CAP))


def wide(path):
    path.write_text("g," + ",".join(f"c{n}" for n in range(6000)) + "\n" + ("A" + ",1" * 6000 + "\n") * 3)


def long_cell(path):
    path.write_text("g,h\n" + "A,1\n" * 500 + "A," + "x" * 30_000_000 + "\n")


def identifiers(path):
    path.write_text("g,h\n" + "".join(f"id{n},1\n" for n in range(200_000)))


def intersections(path):
    path.write_text("g,h\n" + "".join(f"a{n},b{n}\n" for n in range(400)))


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


ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1},' * 9}]\n" for n in range(1, 12))


@pytest.mark.parametrize("text", [ALIASES, "a: " + "[" * 100_000, "#" * 2_000_000], ids=["aliases", "depth", "size"])
def test_yaml_past_a_limit(saved, text):
    done = command("run", "--spec", saved(text, "spec.yaml"), preexec_fn=capped)
    assert (done.returncode, "limit" in done.stderr) == (2, True), done.stderr
