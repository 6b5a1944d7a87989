// The object behind planecut.Index, for other modules that take one as an argument.
#pragma once

#include "common.hpp"
#include "index/queries.hpp"

namespace planecut::bindings {

struct TriangleTree {
    std::vector<nb::ndarray<nb::ro>> inputs;  // The soup and the tree read them in place.
    spatial::Soup soup;
    spatial::Tree tree;

    [[nodiscard]] spatial::Queries queries() const { return {soup, tree}; }
};

template <class Scalar, class Item>
nb::tuple to_numpy(spatial::Lists<Item> lists) {
    return nb::make_tuple(to_numpy<Scalar>(std::move(lists.items)),
                          to_numpy<int64_t>(std::move(lists.offsets)));
}

}  // namespace planecut::bindings
