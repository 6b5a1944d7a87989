// What a body does about the faces that it touches: slide along them, and get out of them.
#include <tuple>

#include "motion/mover.hpp"

namespace planecut::motion {
namespace {

// A slide round a finely divided bowl turns at every face. One that keeps turning on the spot is wedged.
constexpr int kMostTurns = 4096, kMostTurnsOnTheSpot = 32;
constexpr int kMostPushes = 64;
// Planes through one point that a lift chooses among.
constexpr size_t kMostPlanes = 12;

// The shortest moves that satisfy one, two or three of the limits.
std::vector<Vec3> ways_off(std::span<const Limit> limits) {
    std::vector<Vec3> ways;
    for (size_t i = 0; i < limits.size(); ++i) {
        for (size_t j = 0; j <= i; ++j) {
            for (size_t k = 0; k <= j; ++k) {
                if (i == j && k < j) continue;
                const auto way = nearest_allowed({}, std::array{limits[i], limits[j], limits[k]});
                if (way) ways.push_back(*way);
            }
        }
    }
    return ways;
}

}  // namespace

// A body that lies in a face's plane belongs in front. At a corner, or where solids touch, it cannot be in
// front of every face, and goes where their winding number is least.
Vec3 Mover::lift(Vec3 centre) {
    const double slop = body_.slop, clear = tolerance::kLiftBelow * slop;
    const double longest = tolerance::kLongestLift * slop;
    std::vector<Obstacle> nearby;
    std::vector<Limit> limits;
    walk(centre, {}, 1, longest, [&](int32_t triangle) {
        if (std::ranges::find(nearby, triangle, &Obstacle::triangle) != nearby.end()) return;
        const Obstacle obstacle(tree_, triangle);
        const Contact contact = body_.contact(centre, obstacle);
        if (contact.gap < longest) nearby.push_back(obstacle);
        if (contact.gap >= clear || limits.size() == kMostPlanes) return;
        const bool in_plane = std::abs(body_.along(obstacle.normal, centre, obstacle).gap) < slop &&
                              body_.reach(obstacle.normal) < slop;
        const Vec3 normal = in_plane ? obstacle.normal : contact.normal;
        const auto is_same = [&](const Limit& limit) { return dot(limit.normal, normal) > 1 - 0x1p-20; };
        if (std::ranges::none_of(limits, is_same)) limits.push_back({normal, tolerance::kLiftTo * slop});
    });

    // Two faces back to back have the same winding number on both sides. This picks one all along them.
    constexpr Vec3 kFavoured{0.001, 0.01, 0.1};
    Vec3 best{};
    double least = HUGE_VAL;
    for (const Vec3 way : ways_off(limits)) {
        bool allowed = length(way) < longest;
        double cost = -dot(unit(way), kFavoured);
        for (const Obstacle& obstacle : nearby) {
            const double height = dot(obstacle.normal, centre - obstacle.corners[0]);
            const bool crosses =
                std::abs(height) >= slop && height * (height + dot(obstacle.normal, way)) < 0;
            allowed = allowed && body_.contact(centre + way, obstacle).gap >= clear &&
                      !(crosses && obstacle.faces(centre + way));
            cost += obstacle.winding(centre + way);
        }
        if (allowed && cost < least) std::tie(least, best) = std::tuple(cost, way);
    }
    return best;
}

// Adds the deepest contact's plane to the limits until none is left, so the push is the shortest that they
// allow.
std::optional<Vec3> Mover::push_out(Vec3 centre) {
    if (deepest(centre, -body_.lip).triangle == kNone) return centre;
    Mover point(tree_, filter_);
    point.become({}, 0);
    // In a gap that it just fits, a body has no room for the skin.
    for (const double room : {body_.skin, body_.floor / 4}) {
        std::vector<Limit> limits;
        std::optional<Vec3> push = Vec3{};
        for (int round = 0; push && round < kMostPushes; ++round) {
            const Contact contact = deepest(centre + *push, room - body_.slop / 2);
            if (contact.triangle == kNone) {
                if (point.sweep(centre, centre + *push).triangle != kNone) break;
                return centre + *push;
            }
            limits.push_back({contact.normal, dot(contact.normal, *push) + room - contact.gap});
            push = nearest_allowed({}, limits);
        }
    }
    return std::nullopt;
}

// Floors that were stored as float32 meet at ledges, which would stop a body with a sharp edge dead.
std::optional<Vec3> Mover::over_ledge(const Impact& impact, Vec3 move, std::span<const Contact> touching) {
    if (body_.radius > 0 && !body_.thin) return std::nullopt;
    const Obstacle obstacle(tree_, impact.triangle);
    std::vector<Vec3> ways = body_.sides;
    for (const Contact& contact : touching) ways.push_back(contact.normal);
    for (const Vec3 way : ways) {
        const Contact ledge = body_.along(way, impact.position, obstacle);
        const bool is_level = dot(ledge.normal, unit(move)) > -tolerance::kLevel;
        if (!is_level || ledge.gap < -body_.ledge || ledge.gap > body_.floor + body_.slop / 2) continue;
        const Impact raised =
            sweep(impact.position, impact.position + ledge.normal * (body_.skin - ledge.gap));
        if (raised.triangle == kNone) return raised.position;
    }
    return std::nullopt;
}

// What is left of the wish is projected afresh at each turn, on the planes that the body still touches. So it
// never turns back, and runs along a crease.
Vec3 Mover::slide(Vec3 start, Vec3 end) {
    Impact impact = sweep(start, end);
    if (impact.started_inside) {
        start = push_out(start).value_or(start);
        impact = sweep(start, end);
    }
    Vec3 wish = end - impact.position, move = wish;
    std::vector<Contact> touching;
    std::vector<Limit> limits;
    for (int turn = 0, on_the_spot = 0; impact.triangle != kNone && turn < kMostTurns; ++turn) {
        if (length(impact.position - start) > body_.skin) {
            on_the_spot = 0;
            for (Contact& contact : touching)
                contact = body_.contact(impact.position, Obstacle(tree_, contact.triangle));
            std::erase_if(touching, [&](const Contact& contact) { return contact.gap > 2 * body_.skin; });
        } else if (++on_the_spot > kMostTurnsOnTheSpot) {
            break;
        }
        const std::optional<Vec3> raised = over_ledge(impact, move, touching);
        start = raised.value_or(impact.position);
        if (!raised) touching.push_back({0, impact.normal, impact.triangle, false});
        limits.clear();
        for (const Contact& contact : touching) limits.push_back({contact.normal, 0});
        move = nearest_allowed(wish, limits).value_or(Vec3{});
        if (length(move) <= body_.slop) return start;
        impact = sweep(start, start + move);
        wish = wish * (1 - impact.fraction);
    }
    return impact.position;
}

}  // namespace planecut::motion
