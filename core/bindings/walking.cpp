#include "common.hpp"
#include "motion/ground_map.hpp"

namespace planecut::bindings {
namespace {

using bsp::Tree;
using motion::Gait;
using motion::GroundMap;
using motion::WalkerState;
using Points = Array<double, -1, 3>;
using States = Array<double, -1, 10>;

constexpr size_t kGrain = 32;

// From a planecut.motion.gait.Gait.
Gait gait_of(nb::handle gait) {
    const auto number = [&](const char* name) { return nb::cast<double>(gait.attr(name)); };
    const auto arms = items_of<Vec3>(nb::cast<Points>(gait.attr("_arms"), false));
    return {arms[0],
            {arms.begin() + 1, arms.end()},
            number("radius"),
            number("step"),
            number("_radians"),
            number("gravity")};
}

nb::tuple walk(const Tree& tree, nb::handle given, const States& before, const Points& wishes, double seconds,
               int threads) {
    struct Touch {
        double walker, triangle;
        Vec3 normal;
    };
    const Gait gait = gait_of(given);
    std::vector<WalkerState> states(before.shape(0));
    std::vector<std::vector<motion::Impact>> contacts(states.size());
    run_job(threads, [&](Job& job) {
        job.run("walking", states.size(), kGrain, [&](const Job::Chunk& chunk) {
            for (size_t item = chunk.begin; item < chunk.end; ++item) {
                motion::Walker walker(tree, gait, items_of<WalkerState>(before)[item]);
                walker.move(items_of<Vec3>(wishes)[item], seconds);
                states[item] = walker.state, contacts[item] = std::move(walker.contacts);
            }
        });
    });
    std::vector<Touch> touches;
    for (size_t item = 0; item < states.size(); ++item) {
        for (const motion::Impact& contact : contacts[item])
            touches.push_back({static_cast<double>(item), 1.0 * contact.triangle, contact.normal});
    }
    return nb::make_tuple(to_numpy<double>(std::move(states)), to_numpy<double>(std::move(touches)));
}

// NaN for a walker that is crushed.
nb::object pushed(const Tree& tree, nb::handle given, const States& states, const Points& carried,
                  bool riding, int32_t begin, int32_t end, int threads) {
    const Gait gait = gait_of(given);
    std::vector<Vec3> centres(states.shape(0));
    run_job(threads, [&](Job& job) {
        job.run("walking", centres.size(), kGrain, [&](const Job::Chunk& chunk) {
            for (size_t item = chunk.begin; item < chunk.end; ++item) {
                const WalkerState& state = items_of<WalkerState>(states)[item];
                centres[item] = motion::pushed_by(tree, {begin, end, true}, gait.arms(state.height),
                                                  state.centre, items_of<Vec3>(carried)[item], riding)
                                    .value_or(Vec3{NAN, NAN, NAN});
            }
        });
    });
    return to_numpy<double>(std::move(centres));
}

// None if the map has outgrown `most` nodes.
nb::object path(GroundMap& map, const Tree& tree, const Points& ends, size_t most) {
    try {
        return to_numpy<double>(run_job(1, [&](Job& job) {
            return map.path(tree, items_of<Vec3>(ends)[0], items_of<Vec3>(ends)[1], [&](size_t nodes) {
                job.poll();
                if (nodes > most) throw std::length_error("too many nodes");
            });
        }));
    } catch (const std::length_error&) {
        return nb::none();
    }
}

}  // namespace

NB_MODULE(walking, module) {
    module.def("walk", walk);
    module.def("pushed", pushed);
    nb::class_<GroundMap>(module, "GroundMap")
        .def("__init__", [](GroundMap* map, nb::handle gait, double height,
                            double spacing) { new (map) GroundMap(gait_of(gait), height, spacing); })
        .def("path", path);
}

}  // namespace planecut::bindings
