import re
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("page", ["README.md", "docs/python.md", "docs/frames.md"])
def test_the_examples_run(page, tmp_path, monkeypatch, capsys):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    names = {}
    for example in re.findall(r"(?s)```python\n(.*?)```", (ROOT / page).read_text("utf-8")):
        exec(example, names)
    assert capsys.readouterr().out
