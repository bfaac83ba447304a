import json
import os
from pathlib import Path
from unittest.mock import patch

import pytest

from tests.released.names import names


@pytest.mark.parametrize("release", sorted(Path(__file__).parent.glob("*.json")), ids=lambda path: path.stem)
def test_every_released_name_is_still_there(tmp_path, release):
    with patch.dict(os.environ):
        today = names(tmp_path)
    promised = [
        (owner, name) for owner, text in json.loads(release.read_text()).items() for name in text.split()
    ]
    assert len(promised) > 800
    assert [(owner, name) for owner, name in promised if name not in today.get(owner, "").split()] == []
