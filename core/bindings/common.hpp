// What every binding file needs: NumPy arrays as spans, vectors as NumPy arrays, and jobs.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/job.hpp"

namespace planecut::bindings {

namespace nb = nanobind;
using nb::literals::operator""_a;

// A contiguous input array; -1 is any length.
template <class Scalar, nb::ssize_t... Shape>
using Array = nb::ndarray<const Scalar, nb::shape<Shape...>, nb::c_contig, nb::device::cpu>;

// An array that Python made for the results, since NumPy asks for huge pages and so fills them faster.
template <class Scalar, nb::ssize_t... Shape>
using Output = nb::ndarray<Scalar, nb::shape<Shape...>, nb::c_contig, nb::device::cpu>;

// An array's memory as items, each a scalar or a struct of scalars.
template <class Item, class Input>
std::span<const Item> items_of(const Input& array) {
    return {reinterpret_cast<const Item*>(array.data()), array.nbytes() / sizeof(Item)};
}

// The same for an `Output`.
template <class Item, class Result>
std::span<Item> slots_of(const Result& array) {
    return {reinterpret_cast<Item*>(array.data()), array.nbytes() / sizeof(Item)};
}

// Run i of the items is `[offsets[i], offsets[i + 1])`.
template <class Item, class Input>
std::span<const Item> run_of(const Input& array, const Array<int64_t, -1>& offsets, size_t run) {
    return items_of<Item>(array).subspan(offsets(run), offsets(run + 1) - offsets(run));
}

// Reads arrays that are attributes of Python objects, and keeps them alive.
class Attributes {
  public:
    template <class Item, class Scalar>
    std::span<const Item> read(nb::handle owner, const char* name) {
        const auto array =
            nb::cast<nb::ndarray<const Scalar, nb::c_contig, nb::device::cpu>>(owner.attr(name));
        held_.emplace_back(array);
        return items_of<Item>(array);
    }

  private:
    std::vector<nb::ndarray<nb::ro>> held_;
};

// Hands a vector to NumPy without a copy. A struct of k scalars becomes a row of an (n, k) array.
template <class Scalar, class Item, class Allocator>
nb::object to_numpy(std::vector<Item, Allocator> items) {
    using Vector = std::vector<Item, Allocator>;
    constexpr size_t kColumns = sizeof(Item) / sizeof(Scalar);  // NOLINT(bugprone-sizeof-expression)
    items.reserve(1);                                           // NumPy needs an address even for no items.
    auto* held = std::make_unique<Vector>(std::move(items)).release();
    const nb::capsule owner(held, [](void* vector) noexcept { delete static_cast<Vector*>(vector); });
    const size_t shape[] = {held->size(), kColumns};
    return nb::cast(nb::ndarray<nb::numpy, Scalar>(held->data(), kColumns == 1 ? 1 : 2, shape, owner));
}

inline nb::list to_bytes(const std::vector<std::string>& texts) {
    nb::list list;
    for (const std::string& text : texts) list.append(nb::bytes(text.data(), text.size()));
    return list;
}

// Runs `work(job)` without the GIL. Ctrl-C stops it, and planecut.base.jobs hears of its progress.
template <class Work>
auto run_job(int threads, const Work& work) {
    Job job(threads, [](const char* stage, double fraction) {
        const nb::gil_scoped_acquire locked;
        if (PyErr_CheckSignals() != 0) throw nb::python_error();
        nb::module_::import_("planecut.base.jobs").attr("report")(stage, fraction);
    });
    try {
        const nb::gil_scoped_release unlocked;
        return work(job);
    } catch (const LimitExceeded& error) {
        PyErr_SetString(nb::module_::import_("planecut.errors").attr("LimitError").ptr(), error.what());
        throw nb::python_error();
    }
}

}  // namespace planecut::bindings
