#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "common.hpp"
#include "text/records.hpp"
#include "text/scan.hpp"

namespace planecut::bindings {
namespace {

using Data = Array<uint8_t, -1>;

std::string_view letters_of(const Data& data) { return {items_of<char>(data).data(), data.size()}; }

nb::list scan(const Data& data, size_t start, std::vector<std::string> keywords, bool slashes,
              std::vector<size_t> max_rows) {
    const text::Syntax syntax{
        .keywords = std::move(keywords), .slashes = slashes, .max_rows = std::move(max_rows)};
    nb::list result;
    for (text::Table& table :
         run_job(1, [&](Job& job) { return text::scan(letters_of(data), start, syntax, job); })) {
        result.append(nb::make_tuple(
            to_numpy<int64_t>(std::move(table.positions)), to_numpy<int64_t>(std::move(table.offsets)),
            to_numpy<double>(std::move(table.values)), to_numpy<int32_t>(std::move(table.suffixes))));
    }
    return result;
}

nb::object find_records(const Data& data, size_t start, size_t count, const Array<int64_t, -1, 2>& fields,
                        bool big_endian) {
    return to_numpy<int64_t>(run_job(1, [&](Job& job) {
        return text::find_records(letters_of(data), start, count, items_of<text::Field>(fields), big_endian,
                                  job);
    }));
}

}  // namespace

NB_MODULE(text, module) {
    module.def("scan", scan);
    module.def("find_records", find_records);
}

}  // namespace planecut::bindings
