"""The installed command, and the program that the package runs."""

import os
import shutil
import signal
import subprocess
import sys
import sysconfig

import pytest

import calc
from calc import _binary

COMMAND = shutil.which("calc", path=sysconfig.get_path("scripts"))
installed = pytest.mark.skipif(COMMAND is None, reason="the package is not installed")
posix = pytest.mark.skipif(os.name != "posix", reason="it needs signals")


@installed
@pytest.mark.parametrize("command", [[COMMAND], [sys.executable, "-m", "calc"]])
def test_streams_and_status_are_the_programs(command, quote_path):
    def run(*args):
        done = subprocess.run([*command, *args], input=quote_path.read_bytes(), capture_output=True)
        return done.returncode, done.stdout

    assert run("recalc", "-", "--set", "TaxRate=8%", "--get", "Total") == (0, b"5318.78\n")
    assert run("recalc", "-", "--set", "TaxRate==1/0", "--fail-on-error")[0] == 1
    assert run("recalc", "-", "--get", "Nothing") == (2, b"")


@installed
@posix
def test_a_closed_pipe_ends_it_quietly():
    command = [COMMAND, "eval", "=SEQUENCE(200000)"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        assert child.stdout.readline() == b"1\n"
        child.stdout.close()
        assert child.stderr.read() == b""
        assert child.wait() == -signal.SIGPIPE


@installed
@posix
def test_killing_the_command_leaves_no_program():
    command = [COMMAND, "eval", "=SEQUENCE(200000)"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as child:
        child.stdout.readline()
        child.kill()
        assert not child.stdout.read().endswith(b"200000\n")


def test_the_variable_chooses_the_program(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CALC_BINARY", "mine")
    with pytest.raises(FileNotFoundError, match="CALC_BINARY is mine, which is not a file"):
        _binary.path()
    (tmp_path / "mine").touch()
    assert _binary.path() == str(tmp_path / "mine")


@installed
def test_the_program_has_the_optional_parts_of_sqlite(tmp_path):
    (tmp_path / "empty.db").touch()
    with calc.new(db=tmp_path / "empty.db") as book:
        assert book.eval('=SUM(SQL("SELECT sqrt(16)"))') == 4
