"""Threads, forks, Ctrl-C and deaths."""

import contextlib
import gc
import multiprocessing
import os
import pickle
import random
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import openpyxl
import pytest

import calc
from calc import _process

ENDLESS = '=INTEGRATE("SIN(x)*EXP(-x)^SIN(x)",0,1,9E9)'


def child_pid():
    return _process.current()._child.pid


@contextlib.contextmanager
def interrupt_after(seconds):
    earlier = signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.siginterrupt(signal.SIGALRM, False)  # as Polars leaves SIGINT
    try:
        signal.setitimer(signal.ITIMER_REAL, seconds)
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, earlier)


def test_threads_get_their_own_answers(quote):
    model = quote.compile("TaxRate", "Total")

    def work(rate):
        with quote.clone() as clone:
            clone["TaxRate"] = rate
            return clone["Total"], model(rate)

    rates = [i / 1000 for i in range(400)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(work, rates)) == [(model(rate),) * 2 for rate in rates]


def test_threads_may_open_one_openpyxl_workbook(solar_path):
    workbook = openpyxl.load_workbook(solar_path)
    with ThreadPoolExecutor(4) as pool:
        found = set(pool.map(lambda _: calc.open(workbook)["EquityValue"], range(16)))
    assert found == {calc.open(solar_path)["EquityValue"]}


def test_a_waiting_call_holds_up_no_other_book(quote):
    started, answered = threading.Event(), threading.Event()
    book = calc.new(functions={"WAIT": lambda: started.set() or answered.wait(60)})
    with ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(book.eval, "=WAIT()")
        assert started.wait(60)
        assert quote["Quote!B1"] == "Acme"
        answered.set()
        assert waiting.result() is True


def test_ctrl_c_cancels_and_leaves_the_book_usable():
    book = calc.new(device="cpu")
    book.set_formula("A1", ENDLESS)
    with pytest.raises(KeyboardInterrupt), interrupt_after(0.2):
        book["A1"]
    with pytest.raises(KeyboardInterrupt), interrupt_after(0.05):  # so it was left undone
        book["A1"]
    book.set_formula("A1", "=1+1")
    assert book["A1"] == 2


def test_ctrl_c_at_any_moment_keeps_the_stream_whole(book):
    import numpy as np

    rng, column = random.Random(1), np.arange(30_000.0)
    book["A1"] = column
    for i in range(150):
        with pytest.raises(KeyboardInterrupt), interrupt_after(rng.uniform(1e-5, 0.01)):
            while True:
                book["B1"] = book["A2"]
                book["A1"] = column
                book.frame("A1:A30000", "numpy")
        book["C1"] = i
        assert book["A30000:C30000"] == [[29_999, None, None]]
        assert book["C1"] == i


def test_after_the_child_dies_the_next_open_works(quote_path):
    book = calc.new(functions={"DIE": lambda: os.kill(child_pid(), signal.SIGKILL)})
    other = calc.open(quote_path)
    with pytest.raises(calc.ProcessError, match="status -9"):
        book.eval("=DIE()")
    with pytest.raises(calc.ProcessError, match="open the workbook again"):
        other["Total"]
    other.close()
    assert calc.open(quote_path)["Quote!B1"] == "Acme"
    os.kill(child_pid(), signal.SIGKILL)  # while it is idle
    assert calc.open(quote_path)["Quote!B1"] == "Acme"


def test_no_child_outlives_its_parent():
    # calc inherits the parent's stderr, which ends only once both have. The fork lives on.
    script = f"""if True:
        import calc, os, signal, sys, threading
        book = calc.new(device="cpu")
        if os.fork() == 0:
            os.close(2)
            sys.stdin.read()
            os._exit(0)
        threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGKILL]).start()
        book.eval({ENDLESS!r})"""
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as parent:
        assert parent.stderr.read() == b""
        assert parent.wait() == -signal.SIGKILL


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")  # other tests' libraries' threads
def test_a_fork_gets_copies_of_books_and_models(quote):
    model = quote.compile("TaxRate", "Total")
    quote["TaxRate"] = 0.08
    context = multiprocessing.get_context("fork")
    results = context.SimpleQueue()

    def work():
        before = quote["Total"]
        quote["TaxRate"] = 0
        results.put((before, quote["Total"], model(0.08)))

    (worker := context.Process(target=work)).start()
    worker.join()
    assert worker.exitcode == 0
    assert results.get() == (5318.780000000001, 4924.8, 5318.780000000001)
    assert quote["Total"] == 5318.780000000001


def test_a_model_goes_to_a_pool(quote):
    with multiprocessing.get_context("spawn").Pool(2) as pool:
        assert pool.map(quote.compile("TaxRate", "Total"), [0.08, 0]) == [5318.780000000001, 4924.8]


def test_a_pickled_book_has_its_latest_edits(quote):
    for rate in 0.1, 0.2:
        quote["TaxRate"] = rate
        quote = pickle.loads(pickle.dumps(quote))
        assert quote["TaxRate"] == rate


def test_a_book_that_is_dropped_is_closed(book):
    handle = calc.new()._attach().id
    gc.collect()
    with pytest.raises(calc.ClosedError):
        for _ in range(1000):  # the closing is not waited for
            _process.current().call("contents", handle=handle)
            time.sleep(0.01)
