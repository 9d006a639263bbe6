// Scans, sorts, searches and sums by group. Each computes its inputs and then its result.
#pragma once

#include "core/graph/node.h"
#include "core/ordering/backend.h"

namespace cuarray {

// Computes a real array that is short enough for integer positions.
Values sortable_values(const NodePtr& x);

// Running values that start afresh after every `period` elements, in the type that R gives them.
NodePtr prefix_scan(const NodePtr& x, Scan kind, Length period);

// Ascending values, without the missing ones.
NodePtr sorted(const NodePtr& x);

// The positions of x in sorted order. Equal values keep the order that they have in `ties`, a
// permutation of the positions, or their own if that is null.
NodePtr sort_order(const NodePtr& x, SortRule rule, const NodePtr& ties);

// How many values of a table, sorted with Missing::apart, come before each of x or do not follow
// it.
NodePtr search_sorted(const NodePtr& x, const NodePtr& table, bool count_equal);

// How often each of 1, ..., bins occurs.
NodePtr bin_counts(const NodePtr& x, Length bins);

// `listed` has all the rows of a matrix, group after group, and the mask `opens` marks the first of
// each group in that list. A long group is summed in pieces, which are then joined.
struct Groups {
  NodePtr listed;
  NodePtr opens;
  NodePtr starts;
  NodePtr joins;
};

Groups groups_of(const NodePtr& listed, const NodePtr& opens);

// Sums a matrix's rows by group, as doubles.
NodePtr group_sums(const NodePtr& x, const Groups& groups, bool skip_missing);

}  // namespace cuarray
