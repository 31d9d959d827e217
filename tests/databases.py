"""A PostgreSQL server of the tests' own, on a socket in a private folder."""

import itertools
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from sqlalchemy import NullPool, create_engine

_numbers = itertools.count()


class Postgres:
    def __init__(self, programs, folder):
        self.programs, self.folder = programs, folder
        # PostgreSQL refuses to run as root.
        self.user = "nobody" if os.geteuid() == 0 else None
        if self.user:
            shutil.chown(folder, self.user)
        self._run("initdb", "--username=tester", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync")

    def control(self, action):
        options = f"-c listen_addresses='' -c unix_socket_directories={self.folder} -c fsync=off -p 5432"
        self._run("pg_ctl", action, "--wait", "--mode=fast", f"--log={self.folder}/log", f"--options={options}")

    def new_database(self):
        """A schema of its own, which is far quicker to make and remove than a database."""
        name, url = f"cases{next(_numbers)}", f"postgresql://tester@/postgres?host={self.folder}&port=5432"
        with create_engine(url, poolclass=NullPool).begin() as connection:
            connection.exec_driver_sql(f"CREATE SCHEMA {name}")
        return f"{url}&options=-csearch_path%3D{name}"

    def _run(self, program, *arguments):
        command = [self.programs / program, f"--pgdata={self.folder}/data", *arguments]
        subprocess.run(command, user=self.user, cwd=self.folder, check=True, stdout=subprocess.DEVNULL)


@pytest.fixture(scope="session")
def postgres():
    # Debian keeps the server's programs off PATH.
    initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if initdb is None:
        pytest.skip("PostgreSQL's server programs are not installed")
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        server = Postgres(Path(initdb).resolve().parent, folder)
        server.control("start")
        yield server
        server.control("stop")


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request, tmp_path):
    """An empty database of each kind."""
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path / 'cases.db'}"
    return request.getfixturevalue("postgres").new_database()
