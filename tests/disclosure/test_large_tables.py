"""Tables large enough to be protected block by block."""

from functools import partial

import numpy as np
import pytest
from scipy.optimize import linprog
from scipy.sparse import csr_array

from audit_core.disclosure import suppression
from audit_core.disclosure.suppression import CellCount, cover


def table(groups, one_sided=False):
    """Groups by three columns, with every margin. One cell in three groups is small.

    If `one_sided`, nobody in the first column has the outcome but in the last group, so each change there needs it.
    """
    random = np.random.default_rng(0)
    people = random.integers(8, 30, (groups, 3))
    people[np.arange(0, groups, 3), random.integers(3, size=len(people[::3]))] = 2
    hits = random.binomial(people, 0.4)
    if one_sided:
        people[:, 0], hits[:, 0] = 2, 0
        hits[-1, 0] = 1
    cells = {(g, c): CellCount(people[g, c], hits[g, c], 1) for g in range(groups) for c in range(3)}
    sums = [((g, None), [(g, c) for c in range(3)]) for g in range(groups)]
    sums += [((None, c), [(g, c) for g in range(groups)]) for c in range(3)]
    for whole, parts in sums:
        cells[whole] = CellCount(sum(cells[p].people for p in parts), sum(cells[p].hits for p in parts), 10_000)
    return cells, sums, {key for key, cell in cells.items() if cell.people < 5}


@pytest.mark.parametrize(("one_sided", "full_searches"), [(False, 3), (True, 5)])
def test_no_small_cell_follows_and_few_searches_take_in_every_cell(monkeypatch, one_sided, full_searches):
    cells, sums, small = table(240, one_sided)
    searched, cheapest = [], suppression._Tables._cheapest

    def spy(self, secret, prices, among, *kept):
        searched.append(len(among))
        return cheapest(self, secret, prices, among, *kept)

    monkeypatch.setattr(suppression._Tables, "_cheapest", spy)
    hidden = list(cover(cells, sums, small, small, 5))
    assert all(None not in key for key in hidden)
    assert len(hidden) <= 2.2 * len(small)
    assert searched.count(len(cells)) <= full_searches < len(searched)

    equations = np.array([[key in parts for key in hidden] for _, parts in sums], float)
    totals, bounds = equations @ [cells[key].hits for key in hidden], [(0, cells[key].people) for key in hidden]
    solve = partial(linprog, A_eq=csr_array(equations), b_eq=totals, bounds=bounds)
    # Solutions in random directions show most cells to be free, and the rest are pushed both ways.
    spread = np.ptp([solve(aim).x for aim in np.random.default_rng(0).normal(size=(12, len(hidden)))], axis=0)
    for at in map(hidden.index, small):
        aim = np.arange(len(hidden)) == at
        assert spread[at] > 0.99 or -solve(-1.0 * aim).fun - solve(1.0 * aim).fun > 0.99
