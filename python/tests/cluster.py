"""A standalone Spark cluster from the PySpark package, every port of which is on loopback."""

import contextlib
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path
from unittest import mock

import pyspark
from pyspark.sql import SparkSession

import calc
from calc import _binary

HOST = "127.0.0.1"
#: For short runs, in which the JVM's better compiler and collector cost more than they save.
QUICK_START = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"


def wait_for(condition, what, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.02)
    return found


class Cluster:
    """A master, two workers of one core each, and a session as `spark`."""

    def __init__(self, folder, java_options=QUICK_START):
        self._folder, self._java_options = Path(folder), java_options
        self._cleanup = contextlib.ExitStack()
        self._workers, self._started = [], 0

    def __enter__(self):
        try:
            self._start()
        except BaseException:
            self._cleanup.close()
            raise
        return self

    def __exit__(self, *exception):
        self._cleanup.close()

    def _start(self):
        environment = {
            "SPARK_HOME": str(Path(pyspark.__file__).parent),
            "SPARK_LOCAL_IP": HOST,  # to which the daemons' web pages bind too
            "SPARK_LOCAL_HOSTNAME": HOST,
            "SPARK_LOCAL_DIRS": str(self._folder),
            "SPARK_DAEMON_JAVA_OPTS": f"{QUICK_START} -Dspark.master.rest.enabled=false",
            "SPARK_SUBMIT_OPTS": self._java_options,
            "PYSPARK_PYTHON": sys.executable,
            "PYTHONPATH": str(Path(calc.__file__).parents[1]),
            "CALC_BINARY": _binary.path(),
        }
        self._cleanup.enter_context(mock.patch.dict(os.environ, environment))
        _, log = self._daemon("master.Master")
        pattern = re.compile(r"Starting Spark master at (spark://\S+)\n")
        self._master = wait_for(lambda: pattern.search(log.read_text()), f"the master: see {log}")[
            1
        ]
        self._add_workers()
        settings = {
            "spark.master": self._master,
            "spark.driver.host": HOST,
            "spark.driver.bindAddress": HOST,
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.ui.liveUpdate.period": "0",  # so that the status of a job is current
            "spark.executor.memory": "1g",
            "spark.executor.extraJavaOptions": self._java_options,
            "spark.default.parallelism": "2",
            "spark.sql.shuffle.partitions": "2",
            "spark.sql.warehouse.dir": str(self._folder / "warehouse"),
            "spark.shuffle.io.maxRetries": "0",  # a killed worker does not come back
            "spark.log.level": "ERROR",
        }
        self.spark = SparkSession.builder.config(map=settings).getOrCreate()
        self._cleanup.callback(self.spark.stop)
        self.fill()

    def _daemon(self, name, *args):
        self._started += 1
        log = self._folder / f"{self._started}-{name}.log"
        command = [
            Path(os.environ["SPARK_HOME"], "bin", "spark-class"),
            f"org.apache.spark.deploy.{name}",
            *("--host", HOST, "--port", "0", "--webui-port", "0", *args),
        ]
        with log.open("w") as file:
            daemon = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=file, stderr=file, start_new_session=True
            )
        self._cleanup.callback(_kill, daemon)
        return daemon, log

    def _add_workers(self):
        while len(self._workers) < 2:
            folder = self._folder / f"worker-{self._started}"
            sizes = "--cores", "1", "--memory", "1g", "--work-dir", folder
            self._workers.append(self._daemon("worker.Worker", *sizes, self._master)[0])

    def _executors(self):
        return len(self.spark.sparkContext._jsc.sc().statusTracker().getExecutorInfos()) - 1

    def fill(self):
        """Replace any worker that was killed, and wait for two executors."""
        self._add_workers()
        wait_for(lambda: self._executors() == 2, f"two executors: see {self._folder}")

    def kill_a_worker(self):
        """End one with its executor, as the loss of a machine would."""
        _kill(self._workers.pop(0))
        wait_for(lambda: self._executors() == 1, "the driver to miss an executor")


def _kill(daemon):
    if daemon.returncode is None:
        os.killpg(daemon.pid, signal.SIGKILL)  # the group that we started it in
        daemon.wait()
