import sys
import time

from jupyter_client.manager import start_new_kernel

from popviz.runtime import progress as bars

STEPS = """
import time
from popviz.runtime import progress as bars
list(bars.progress(range(3), "Quick"))
with bars.waiting("Opaque"):
    for _ in bars.progress(range(4), "Slow"):
        time.sleep(0.45)
"""


def test_a_terminal_shows_only_slow_steps_and_ends_blank(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    exec(STEPS, {})
    shown = capsys.readouterr().err
    assert ("Quick" in shown, "Slow:  75%" in shown, "Opaque" in shown) == (False, True, True)
    assert "\n" not in shown
    assert shown.split("\r")[-2].isspace()


def test_a_redirected_log_gets_nothing(capsys, monkeypatch):
    monkeypatch.setattr(bars, "_DELAY", 0)
    with bars.waiting("Opaque"):
        for _ in bars.progress(range(3), "Slow"):
            time.sleep(0.1)
    assert capsys.readouterr() == ("", "")


def test_a_live_cell_empties_its_one_display_and_a_batch_run_has_none():
    manager, client = start_new_kernel()

    def outputs(live):
        seen = []
        client.execute_interactive(STEPS, allow_stdin=live, output_hook=seen.append, timeout=60)
        return [one for one in seen if one["msg_type"] not in ("status", "execute_input")]

    try:
        batch, (first, *later) = outputs(live=False), outputs(live=True)
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
    assert batch == []
    assert first["msg_type"] == "display_data"
    assert {one["msg_type"] for one in later} == {"update_display_data"}
    assert any("Slow" in str(one["content"]["data"]) for one in [first, *later])
    assert later[-1]["content"]["data"] == {}
