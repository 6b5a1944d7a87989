// Putting triangles into a tree. A build is an insertion into the empty tree.
#pragma once

#include "base/job.hpp"
#include "bsp/chooser.hpp"

namespace planecut::bsp {

struct Insertion {
    Strategy strategy;
    uint64_t seed;
    double tolerance;  // Within which faces are coplanar. If negative, their own precision decides.
    int64_t most_cuts;
};

// Inserts the listed rows of `tree.triangles`, of which kGiven and kRandom prefer the earlier. If it throws,
// the tree holds some of their fragments and is otherwise sound. Returns the greatest depth of an old node
// that it reached.
int32_t insert(Job& job, Tree& tree, std::span<const int32_t> triangles, const Insertion& insertion);

}  // namespace planecut::bsp
