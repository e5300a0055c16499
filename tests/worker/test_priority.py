import threading

from games.scheduling import checkpoint
from worker.calls import priority
from worker.calls.priority import PriorityGate


def step_behind(gate, done):
    with gate.behind_watched():
        checkpoint()
    done.append("unwatched")


def test_an_unwatched_step_waits_for_the_watched_one(monkeypatch):
    monkeypatch.setattr(priority, "LONGEST_PAUSE_SECONDS", 600)
    gate, done = PriorityGate(), []
    thread = threading.Thread(target=step_behind, args=(gate, done))
    with gate.watched_step():
        thread.start()
        thread.join(0.05)
        done.append("watched")
    thread.join()
    assert done == ["watched", "unwatched"]


def test_watched_steps_cannot_stop_the_others():
    gate, done = PriorityGate(), []
    with gate.watched_step():
        step_behind(gate, done)
    assert done == ["unwatched"]
