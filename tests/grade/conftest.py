import shlex
import zipfile
from pathlib import Path

import pytest
from click.testing import CliRunner

from derive import workers
from derive.cli import main


class InProcess(workers.Workers):
    """Saves starting processes, in the tests that are not about them."""

    def __init__(self, warm_up, count):
        super().__init__(warm_up, 0)

    def run(self, job, seconds):
        return job()


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Writes some files to the working folder, and runs a command there. A dict is written as a zip."""
    monkeypatch.chdir(tmp_path)

    def invoke(files, command, status=0, processes=False):
        for name, content in files.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            if not isinstance(content, dict):
                Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
                continue
            with zipfile.ZipFile(name, "w") as archive:
                for inner, text in content.items():
                    archive.writestr(inner, text)
        with monkeypatch.context() as patch:
            if not processes:
                patch.setattr(workers, "Workers", InProcess)
                patch.setattr("derive.workers.usable_cores", lambda: 1)
            ran = CliRunner().invoke(main, shlex.split(command), catch_exceptions=False)
        assert ran.exit_code == status, ran.output
        return ran

    return invoke
