import time
from threading import Event

import pytest

from tokengrid.serving import pulse
from tokengrid.serving.probe import find_fault
from tokengrid.serving.state import State, beat


@pytest.fixture
def beating(monkeypatch):
    monkeypatch.setattr(pulse, "_BEAT_S", 0.02)
    monkeypatch.setattr(pulse, "_ACTIVE_CPU_S", 0.002)
    beats = Event()
    watched = pulse.Pulse(beats.set)
    yield watched, beats
    watched.stop()


def spin(cpu_s):
    until_s = time.thread_time() + cpu_s
    while time.thread_time() < until_s:
        pass


def test_a_busy_step_beats_until_it_has_used_its_cpu_time_and_again_at_rest(beating):
    watched, beats = beating
    watched.work(cpu_s=0.4)
    for cpu_s, expected in ((0.15, True), (0.15, True), (0.2, None), (0.1, False)):
        beats.clear()
        spin(cpu_s)
        assert expected in (None, beats.is_set())
    watched.rest()
    assert beats.wait(60)


def test_the_probe_names_a_step_whose_beats_have_stopped(tmp_path, monkeypatch):
    state = State(tmp_path)
    state.reset()
    state.ready.touch()
    with state.enrol("decode_0_0") as enrolment:
        assert find_fault(state) is None
        beat(enrolment)
        assert find_fault(state) is None
        monkeypatch.setattr("tokengrid.serving.state.FROZEN_AFTER_S", -1)
        assert find_fault(state) == "frozen: decode_0_0"
