from tokengrid.serving.shedding import WaitBudget


def busy(budget, start_s, end_s):
    for second in range(start_s, end_s):
        budget.record(second, second + 1)
    return budget


def test_a_wait_behind_short_runs_is_too_long_after_the_limit():
    budget = busy(WaitBudget(2), 0, 10)
    assert not budget.is_spent(8.1, 10)
    assert budget.is_spent(7.9, 10)


def test_only_the_longest_recent_run_is_excused_and_only_until_its_queue_has_gone():
    budget = WaitBudget(2)
    budget.record(0, 10)
    busy(budget, 10, 45).record(45, 48)
    assert [budget.is_spent(48 - waited_s, 48) for waited_s in (11, 13)] == [False, True]
    busy(budget, 48, 51)
    assert [budget.is_spent(51 - waited_s, 51) for waited_s in (4, 6)] == [False, True]
    assert busy(budget, 51, 61).is_spent(58, 61)


def test_the_time_in_which_large_tensors_are_copied_is_no_wait():
    budget = busy(WaitBudget(2), 0, 10)
    assert not budget.is_spent(9, 20)
    busy(budget, 20, 21)
    assert not budget.is_spent(9.5, 21)
    assert budget.is_spent(8.5, 21)
