import json
import os
from pathlib import Path
from unittest.mock import patch

import pytest

from tests.released.names import REMOVED, names


@pytest.mark.parametrize("release", sorted(Path(__file__).parent.glob("*.json")), ids=lambda path: path.stem)
def test_every_released_name_is_still_there_or_was_removed_on_purpose(tmp_path, release):
    with patch.dict(os.environ):
        today = names(tmp_path)
    promised = [
        (owner, name) for owner, text in json.loads(release.read_text()).items() for name in text.split()
    ]
    assert len(promised) > 800
    gone = {f"{owner} {name}" for owner, name in promised if name not in today.get(owner, "").split()}
    assert [name for name in gone if not any(it in name for it in REMOVED)] == []


@pytest.mark.parametrize("name", REMOVED)
def test_what_is_removed_has_its_upgrade_step(name):
    assert f"`{name}`" in (Path(__file__).parents[2] / "CHANGELOG.md").read_text()
