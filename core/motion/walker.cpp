#include "motion/walker.hpp"

#include <ranges>

namespace planecut::motion {
namespace {

constexpr int kMostTurns = 8;            // Walls that one stride may be deflected by.
constexpr double kMostStrides = 4096;    // In one move. Past that the strides grow, which is still safe.
constexpr double kLongestDrop = 0.0068;  // In heights: a fall from rest that counts as a straight line.
constexpr double kSameWay = 0x1p-30;     // Normals this close are the same, whatever rounding did.

// The level move nearest to the wish that goes into none of the walls.
Vec3 along_walls(Vec3 wish, std::span<const Vec3> walls) {
    const auto clears = [&](Vec3 move, double slack) {
        return std::ranges::all_of(walls, [&](Vec3 wall) { return dot(move, wall) >= slack; });
    };
    if (clears(wish, 0)) return wish;
    for (const Vec3 wall : std::views::reverse(walls)) {
        const Vec3 move = wish - wall * dot(wish, wall);
        if (dot(wish, wall) < 0 && clears(move, -kSameWay * length(wish))) return move;
    }
    return {};
}

}  // namespace

std::vector<Vec3> Gait::arms(double height, double part) const {
    std::vector<Vec3> all{up * (height / 2)};
    for (const Vec3 side : sides) all.push_back(side * part);
    return all;
}

bool Gait::is_ground(const Impact& impact) const {
    return impact.triangle != kNone &&
           dot(impact.normal, up) >= std::max(std::cos(slope) - kSameWay, kSameWay);
}

Walker::Walker(const bsp::Tree& tree, const Gait& gait, const WalkerState& start)
    : state(start), tree_(tree), gait_(gait), arms_(gait.arms(start.height)), mover_(tree), point_(tree) {
    point_.become({}, 0);
    mover_.become(arms_, 0);
}

void Walker::move(Vec3 wish, double seconds) {
    contacts.clear();
    if (state.crushed != 0) return;
    if (state.wanted_height < state.height) resize();
    const std::optional<Vec3> free = mover_.push_out(state.centre);
    if (!free) {
        state.crushed = 1, state.velocity = {};
        return;
    }
    state.centre = *free;
    if (state.wanted_height > state.height) resize();
    if (dot(state.velocity, gait_.up) > 0) {
        state.ground = kNone;
    } else if (seconds == 0) {
        land(0);
    }
    if (seconds == 0) return;

    // Short strides, so that a long frame climbs the same stairs and falls into the same pits.
    wish = gait_.level(wish);
    const double speed = length(wish) + length(gait_.level(state.velocity));
    const double instants = std::sqrt(gait_.gravity / (2 * kLongestDrop * state.height));
    const double needed = seconds * std::max(speed / (gait_.radius / 2), instants);
    const int strides = static_cast<int>(std::ceil(std::clamp(needed, 1.0, kMostStrides)));
    const double instant = seconds / strides;
    for (int number = 0; number < strides; ++number) {
        // The ground brakes an impulse as hard as gravity pulls.
        const Vec3 drift = gait_.level(state.velocity);
        const Vec3 braking =
            unit(drift) * (grounded() ? std::min(length(drift), gait_.gravity * instant) : 0);
        state.velocity = state.velocity - braking;
        stride((wish + drift - braking * 0.5) * instant);
        if (!grounded()) fall(instant);
    }
}

// The feet stay where they are.
void Walker::resize() {
    double growth = state.wanted_height - state.height;
    if (growth > 0) growth *= go(state.centre, gait_.up * growth).fraction;
    const bool is_whole = growth == state.wanted_height - state.height;
    state.height = is_whole ? state.wanted_height : state.height + growth;
    state.centre = state.centre + gait_.up * (growth / 2);
    arms_ = gait_.arms(state.height);
    mover_.become(arms_, 0);
}

void Walker::stride(Vec3 move) {
    const Vec3 start = state.centre;
    const Advance along = advance(start, move);
    state.centre = along.centre;
    if (grounded() && gait_.step > 0 &&
        !std::ranges::all_of(along.walls, [&](const Impact& wall) { return is_high(wall); })) {
        const std::optional<Impact> top = step_up(start, move);
        if (top && dot(top->position - state.centre, move) > gait_.margin() * length(move)) {
            stand_on(*top);
            return;
        }
    }
    for (const Impact& wall : along.walls) {
        touch(wall);
        const Vec3 facing = gait_.level(wall.normal);
        if (length(facing) < kSameWay) continue;
        state.velocity = state.velocity - unit(facing) * std::min(dot(state.velocity, unit(facing)), 0.0);
    }
    if (grounded()) land(std::max(gait_.step, length(move) * std::tan(gait_.slope)));
}

void Walker::land(double depth) {
    const Impact landing = go(state.centre, gait_.up * -(depth + gait_.margin()));
    state.ground = kNone;
    if (gait_.is_ground(landing)) stand_on(landing);
}

void Walker::stand_on(const Impact& impact) {
    touch(impact);
    state.centre = impact.position, state.ground = impact.triangle;
    state.velocity = gait_.level(state.velocity);
    // What rounding leaves of the upward speed must not count as a jump.
    if (const double rest = dot(state.velocity, gait_.up); rest > 0)
        state.velocity = state.velocity - gait_.up * (kSameWay * length(state.velocity) + 2 * rest);
}

void Walker::touch(const Impact& impact) {
    if (std::ranges::find(contacts, impact.triangle, &Impact::triangle) == contacts.end())
        contacts.push_back(impact);
}

// Whether an upright wall goes on above a step's height, which saves trying to climb it.
bool Walker::is_high(const Impact& wall) {
    if (std::abs(dot(wall.normal, gait_.up)) > kSameWay || gait_.step >= state.height / 2) return false;
    const Vec3 knee = wall.position + gait_.up * (gait_.step + 4 * gait_.margin() - state.height / 2);
    const double reach = mover_.body().reach(wall.normal) + gait_.margin();
    return point_.sweep(knee, knee - wall.normal * reach).triangle != kNone;
}

// Up, along and down again; nothing if that ends on no ground.
std::optional<Impact> Walker::step_up(Vec3 start, Vec3 move) {
    const Vec3 up = gait_.up, down = up * (-2 * gait_.step);
    const Vec3 raised = go(start, up * (gait_.step + gait_.margin())).position;
    Advance across = advance(raised, move);
    // A lintel that the raised walker meets may still leave room for a lower step.
    double room = HUGE_VAL;
    for (const Impact& wall : across.walls) {
        for (const Vec3 corner : tree_.triangles[wall.triangle])
            room = std::min(room, dot(corner - start, up) - state.height / 2 - gait_.margin());
    }
    if (room > 0 && room < dot(raised - start, up)) across = advance(start + up * room, move);
    const Impact landing = go(across.centre, down);
    if (dot(landing.position - start, up) <= gait_.margin()) return std::nullopt;
    if (gait_.is_ground(landing)) return landing;
    // A sloping kerb or a rounded nose takes several strides. It is ground if some lies just beyond.
    const Impact top = go(advance(across.centre, unit(move) * gait_.radius).centre, down);
    if (gait_.is_ground(top) && dot(top.position - landing.position, up) > 0) return landing;
    return std::nullopt;
}

// Slides a level move up ramps and along walls.
Walker::Advance Walker::advance(Vec3 centre, Vec3 wish) {
    const Vec3 up = gait_.up;
    std::vector<Vec3> facings;
    std::vector<Impact> walls;
    Vec3 ramp = up;
    for (int turn = 0; turn < kMostTurns; ++turn) {
        const Vec3 move = along_walls(wish, facings);
        if (move == Vec3{}) break;
        const Impact impact = go(centre, move - up * std::min(dot(move, ramp) / dot(up, ramp), 0.0));
        centre = impact.position, wish = wish * (1 - impact.fraction);
        if (impact.triangle == kNone) break;
        if (impact.fraction * length(move) > gait_.margin()) facings.clear(), ramp = up;
        if (gait_.is_ground(impact)) {
            ramp = impact.normal;
            continue;
        }
        // A steep slope is a wall, and so is a ceiling: the ramp below it then turns the walker aside.
        const Vec3 facing = gait_.level(impact.normal);
        facings.push_back(unit(length(facing) < kSameWay ? gait_.level(ramp) : facing));
        walls.push_back(impact);
    }
    return {centre, std::move(walls)};
}

void Walker::fall(double seconds) {
    const Vec3 up = gait_.up;
    const double rise = (dot(state.velocity, up) - gait_.gravity * seconds / 2) * seconds;
    state.velocity = state.velocity - up * (gait_.gravity * seconds);
    Impact impact = go(state.centre, up * rise);
    state.centre = impact.position;
    if (impact.triangle == kNone) return;
    touch(impact);
    if (rise > 0) {
        state.velocity = state.velocity - up * std::max(dot(state.velocity, up), 0.0);
    } else if (gait_.is_ground(impact)) {
        stand_on(impact);
    } else {
        const Vec3 start = impact.position, rest = up * (rise * (1 - impact.fraction));
        state.centre = impact.position = mover_.slide(start, start + rest);
        // Wedged between steep slopes, it stands, so that it can jump out.
        if (dot(state.centre - start, rest) <= 0x1p-20 * dot(rest, rest)) stand_on(impact);
    }
}

// Seen from the object, the body moves from `carried` to `centre`. So no speed takes a face past it.
std::optional<Vec3> pushed_by(const bsp::Tree& tree, Filter object, std::span<const Vec3> arms, Vec3 centre,
                              Vec3 carried, bool rides) {
    Mover own(tree, {object.begin, object.end, true}), others(tree, {object.begin, object.end, false}),
        all(tree);
    for (Mover* mover : {&own, &others, &all}) mover->become(arms, 0);
    const Vec3 target = rides ? carried : own.slide(carried, centre);
    if (target == centre) return centre;
    const std::optional<Vec3> free = all.push_out(others.slide(centre, target));
    if (!free) return std::nullopt;
    const bool is_behind = length(own.slide(target, *free) - *free) > length(arms.back()) / 8;
    return is_behind ? std::nullopt : free;
}

}  // namespace planecut::motion
