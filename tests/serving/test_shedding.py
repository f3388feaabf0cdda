from tokengrid.serving.shedding import WaitBudget


def test_short_runs_excuse_nothing():
    budget = WaitBudget(2)
    budget.record(0, 0.5)
    assert budget.at(0.5) == 2


def test_only_the_longest_recent_run_is_excused_and_only_until_its_queue_has_gone():
    budget = WaitBudget(2)
    budget.record(0, 10)
    budget.record(10, 13)
    budget.record(45, 48)
    assert [budget.at(now_s) for now_s in (48, 51, 61)] == [12, 5, 2]
