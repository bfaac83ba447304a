"""What a long task prints in a log, and what the program says on Windows."""

import sys
from types import SimpleNamespace

import pytest

import counterplay
from counterplay.cli import app, terminal
from models.advisors.embedded import hub


def test_a_log_gets_sizes_in_words_and_no_line_twice(monkeypatch, capsys):
    monkeypatch.setattr(terminal, "SECONDS_BETWEEN_LINES", -1)
    with terminal.TerminalProgress().task("Downloading", 6_200_000_000, is_in_bytes=True) as task:
        for amount in (250_000_000, 0, 1, 2_000_000_000):
            task.advance(amount)
    lines = [line.partition(",")[0].strip() for line in capsys.readouterr().err.splitlines()]
    assert lines == ["Downloading ...", "250.0 MB of 6.2 GB", "2.3 GB of 6.2 GB"]


def test_a_xet_download_counts_its_bytes_once():
    from huggingface_hub.utils._xet_progress_reporting import XetDownloadProgressReporter

    counted = []
    bar = hub.forwarding_to(SimpleNamespace(advance=counted.append))
    report = SimpleNamespace(total_bytes=100, total_bytes_completed=100, total_transfer_bytes_completed=60)
    report.total_bytes_completion_rate = report.total_transfer_bytes_completion_rate = 1.0
    with XetDownloadProgressReporter(reconstruction_desc="", total=100, log_level=20, tqdm_class=bar) as xet:
        xet.update_progress(report)
    assert sum(counted) == 100


def test_on_windows_it_says_to_use_wsl(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        with pytest.raises(SystemExit, match="WSL"):
            app.main()
        with pytest.raises(counterplay.InputError, match="WSL"):
            counterplay.open()
