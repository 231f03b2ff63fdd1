import _thread
import itertools
import threading
import time

import pytest

from popviz.runtime.threads import in_threads


@pytest.fixture(autouse=True)
def three_threads(monkeypatch):
    monkeypatch.setenv("POPVIZ_THREADS", "3")


def test_results_keep_their_order_and_an_endless_source_is_read_lazily():
    source = itertools.count()
    results = in_threads(lambda i: time.sleep(0.01 * (i % 3)) or i, source, "Counting")
    assert list(itertools.islice(results, 10)) == list(range(10))
    assert next(source) < 20


def test_inner_work_stays_on_its_thread():
    def outer(_):
        inner = in_threads(lambda _: threading.get_ident(), range(5), "Inner")
        return set(inner) == {threading.get_ident()}

    assert all(in_threads(outer, range(4), "Outer"))


@pytest.mark.usefixtures("interruptible")
def test_an_interrupt_stops_the_work_and_leaves_no_thread_running():
    done = []

    def work(i):
        if i == 5:
            _thread.interrupt_main()
        time.sleep(0.01)
        done.append(i)

    with pytest.raises(KeyboardInterrupt):
        list(in_threads(work, range(1000), "Working"))
    assert len(done) < 30
    assert not [t for t in threading.enumerate() if t.name.startswith("popviz")]
