"""Growing randomForest's classification trees, with the same draws in the same order."""

from typing import NamedTuple

import numpy as np

from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.learners.forest.class_splits import Levels, Search, best_split
from pyensemble.learners.forest.drawing import Bag, draw_bag, elect
from pyensemble.learners.forest.native import Positions, inlined_step, positions, runtime_int
from pyensemble.learners.forest.trees import Trees, Walk, find_leaves
from pyensemble.learners.in_place import in_place_kernel
from pyensemble.rng.twister import State, skip

GROWN, ONE_CLASS, NO_SPLIT = 0, 1, 2
_MOST_REDRAWS = 30


class Growth(NamedTuple):
    """The tree being grown. Node i holds the distinct rows `members[spans[i, 0]:spans[i, 1]]`."""

    labels: Positions
    class_weights: FloatArray
    nodesize: int
    row_weights: FloatArray
    members: Positions
    spans: IntArray
    totals: FloatArray
    no_cutoff: FloatArray
    gains: FloatArray


class Ballot(NamedTuple):
    """Out-of-bag votes so far, and the draws that electing each row's class would now take."""

    votes: FloatArray
    cutoff: FloatArray
    draws: Positions


class Onlookers(NamedTuple):
    """R's `xtest`: rows that no tree is grown on, and that every tree votes on."""

    x: FloatArray
    rows: Positions
    ballot: Ballot


def new_onlookers(x: FloatArray, cutoff: FloatArray) -> Onlookers:
    ballot = Ballot(np.zeros((len(x), len(cutoff))), cutoff, positions(len(x)))
    return Onlookers(x, np.arange(len(x), dtype=np.uint32), ballot)


def new_growth(
    labels: IntArray, class_weights: FloatArray, nodesize: int, most_nodes: int, n_columns: int
) -> Growth:
    n, k = len(labels), len(class_weights)
    return Growth(
        labels.astype(np.uint32),
        class_weights,
        nodesize,
        row_weights=np.zeros(n),
        members=positions(n),
        spans=np.zeros((most_nodes, 2), dtype=np.int64),
        totals=np.zeros((most_nodes, k)),
        no_cutoff=np.ones(k),
        gains=np.zeros(n_columns),
    )


@in_place_kernel
def grow_class_trees(
    trees: Trees,
    growth: Growth,
    search: Search,
    levels: Levels | None,
    bag: Bag,
    ballot: Ballot,
    onlookers: Onlookers,
    walk: Walk,
    n_unelected: int,
    most_attempts: int,
    state: State,
) -> int:
    """Fill `trees`, and return `GROWN` or the reason for giving up.

    After each tree R elects every row's class from its votes so far. Only the last election is
    kept, so those after the first `n_unelected` trees merely have their draws skipped.
    """
    tree = attempts = redraws = 0
    while tree < trees.starts.size - 1:
        n_left_out = draw_bag(bag, state)
        if _plant_root(growth, bag) < 2 and bag.sizes.size == 1:
            redraws += 1
            if redraws > _MOST_REDRAWS:
                return ONE_CLASS
            continue
        root, redraws = trees.starts[tree], 0
        n_nodes = _grow_tree(trees, root, growth, search, levels, state)
        if n_nodes == 1:
            attempts += 1
            if attempts > most_attempts:
                return NO_SPLIT
            continue
        find_leaves(trees, root, search.x, bag.left_out[:n_left_out], walk)
        for i in range(n_left_out):
            _cast_vote(ballot, bag.left_out[i], int(trees.value[root + walk.nodes[i]]))
        if tree < n_unelected:
            n_draws = runtime_int(0)
            for row in range(ballot.draws.size):
                n_draws += ballot.draws[row]
            skip(state, n_draws)
        _elect_onlookers(trees, root, onlookers, walk, state)
        tree, attempts = tree + 1, 0
        trees.starts[tree] = root + n_nodes
    return GROWN


@inlined_step
def _elect_onlookers(
    trees: Trees, root: int, onlookers: Onlookers, walk: Walk, state: State
) -> None:
    """Only the elections' draws matter: they change every later tree."""
    find_leaves(trees, root, onlookers.x, onlookers.rows, walk)
    n_draws = runtime_int(0)
    for i in range(onlookers.rows.size):
        _cast_vote(onlookers.ballot, onlookers.rows[i], int(trees.value[root + walk.nodes[i]]))
        n_draws += onlookers.ballot.draws[i]
    skip(state, n_draws)


@inlined_step
def _plant_root(growth: Growth, bag: Bag) -> int:
    """Put the bag's rows in the root, and return the number of classes among them."""
    totals = growth.totals[0]
    for k in range(totals.size):
        totals[k] = 0.0
    size = 0
    for row in range(bag.hits.size):
        growth.row_weights[row], growth.members[np.uint64(size)] = 0.0, row
        size += bag.hits[row] != 0
    # Repeated addition rounds differently from multiplying by the number of hits.
    for i in range(bag.drawn.size):
        label = growth.labels[bag.drawn[i]]
        growth.row_weights[bag.drawn[i]] += growth.class_weights[label]
        totals[label] += growth.class_weights[label]
    growth.spans[0, 0], growth.spans[0, 1] = 0, size
    return _count_classes(totals)


@inlined_step
def _count_classes(totals: FloatArray) -> int:
    count = 0
    for k in range(totals.size):
        count += totals[k] > 0
    return count


@inlined_step
def _grow_tree(
    trees: Trees, root: int, growth: Growth, search: Search, levels: Levels | None, state: State
) -> int:
    """Split nodes breadth first, then label the leaves; returns the number of nodes."""
    node, n_nodes = runtime_int(0), runtime_int(1)
    while node < n_nodes:
        at, totals = root + node, growth.totals[node]
        start, end = growth.spans[node, 0], growth.spans[node, 1]
        trees.child[at] = trees.column[at] = 0
        divisible = node == 0 or (end - start > growth.nodesize and _count_classes(totals) > 1)
        node += 1
        if not divisible or n_nodes + 2 > len(growth.spans):
            continue
        members = growth.members[start:end]
        for i in range(members.size):
            search.node.weights[i] = growth.row_weights[members[i]]
            search.node.labels[i] = growth.labels[members[i]]
        column, split, gain = best_split(search, levels, members, totals, state)
        if column >= 0:
            ordered, values = search.node.best_order, search.x[:, column]
            if levels is not None and search.n_levels[column]:
                n_left, trees.value[at] = _divide_by_levels(members, ordered, values, split), split
            else:
                n_left = split
                trees.value[at] = (values[ordered[split - 1]] + values[ordered[split]]) / 2
                for i in range(members.size):
                    members[i] = ordered[i]
            trees.child[at], trees.column[at] = n_nodes, column
            growth.gains[column] += gain
            for stop in (start + n_left, end):
                _add_node(growth, search.node.labels, n_nodes, start, stop)
                start, n_nodes = stop, n_nodes + 1
    for node in range(n_nodes):
        if trees.child[root + node] == 0:
            trees.value[root + node] = elect(growth.totals[node], 1.0, growth.no_cutoff, state)
    return n_nodes


@inlined_step
def _divide_by_levels(members: Positions, spare: Positions, values: FloatArray, mask: int) -> int:
    """Put the members whose level is in `mask` first, and return their number."""
    n_left = n_right = 0
    for i in range(members.size):
        row = members[i]
        left = (mask >> int(values[row])) & 1
        members[n_left] = spare[n_right] = row
        n_left, n_right = n_left + left, n_right + 1 - left
    for i in range(n_right):
        members[n_left + i] = spare[i]
    return n_left


@inlined_step
def _add_node(growth: Growth, labels: Positions, node: int, start: int, end: int) -> None:
    """Record the node's span and class totals. `labels` is only room to work in."""
    growth.spans[node, 0], growth.spans[node, 1] = start, end
    totals, members = growth.totals[node], growth.members[start:end]
    for k in range(totals.size):
        totals[k] = 0.0
    # In one loop, each addition would wait for the lookup before it.
    for i in range(members.size):
        labels[i] = growth.labels[members[i]]
    for i in range(members.size):
        totals[labels[i]] += growth.row_weights[members[i]]


@inlined_step
def _cast_vote(ballot: Ballot, row: int, label: int) -> None:
    votes = ballot.votes[row]
    votes[label] += 1
    total = best = 0.0
    for k in range(votes.size):
        total += votes[k]
    n_draws = 0
    for k in range(votes.size):
        score = votes[k] / total / ballot.cutoff[k]
        n_draws += score >= best
        best = score if score > best else best
    ballot.draws[row] = n_draws
