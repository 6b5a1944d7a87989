// The gap between two convex things is a convex function of time. So the plane that parts them now does so
// until the body reaches it, and Newton's method never steps past the impact (van den Bergen, "Ray Casting
// against General Convex Objects", 2004). Flat sides take one step, and edges and corners are exact.
#include "motion/mover.hpp"

namespace planecut::motion {
namespace {

// The worst case is a tangent, where each step halves the distance.
constexpr int kMostSteps = 100;

}  // namespace

void Mover::advance(Vec3 start, Vec3 move, double sunk, const Obstacle& obstacle, Trace& first) const {
    const double arrival = tolerance::kArrival * body_.slop;
    Contact contact = body_.along(obstacle.normal, start, obstacle);
    // A body that is in one triangle is as deep in the plane of its neighbours, which must not catch it.
    double floor = body_.floor + std::max(sunk, -body_.lip);
    if (sunk < -body_.lip && contact.gap > sunk - body_.lip)
        floor = std::min(floor, contact.gap + body_.floor);
    const double least_gap = contact.gap + std::min(dot(contact.normal, move) * first.time, 0.0);
    const bool stays_clear = least_gap > floor + arrival;
    if (!stays_clear && !body_.thin && body_.passes(start, move * first.time, obstacle)) return;
    // Well off the triangle's plane, that plane will do for the first step.
    if (!stays_clear && contact.gap <= body_.lip + body_.skin) contact = body_.contact(start, obstacle);
    first.first_gap = std::min(first.first_gap, contact.gap);
    if (stays_clear) return;
    // A body that is in the triangle already may go anywhere but deeper.
    if (!body_.thin) floor = std::min(floor, contact.gap - body_.slop / 2);

    double time = 0, tie = 0;
    for (int step = 0; step < kMostSteps; ++step) {
        const double rate = -dot(contact.normal, move);
        if (rate <= 0) return;
        if (first.contact.triangle != kNone) tie = arrival / rate;
        if (contact.gap <= floor + arrival) break;
        time += (contact.gap - floor) / rate;
        if (time > std::min(first.time + tie, 1.0)) return;
        contact = body_.contact(start + move * time, obstacle);
    }
    // Of triangles met at once, a face goes before an edge, and then the later one, as in pictures.
    const auto rank = [](const Contact& of) { return std::pair(of.is_face, of.triangle); };
    if (time < first.time - tie || rank(contact) > rank(first.contact)) {
        if (time > first.time) contact.gap -= dot(contact.normal, move) * (time - first.time);
        first.contact = contact;
        first.time = std::min(time, first.time);
    }
}

Mover::Trace Mover::trace(Vec3 start, Vec3 move, double sunk) {
    Trace first{1, {0, {}, kNone, false}, HUGE_VAL};
    walk(start, move, first.time, 2 * body_.skin, [&](int32_t triangle) {
        if (triangle != first.contact.triangle) advance(start, move, sunk, Obstacle(tree_, triangle), first);
    });
    return first;
}

Impact Mover::stop_short(Vec3 start, Vec3 end, const Trace& trace, double skin) {
    const Contact& contact = trace.contact;
    if (contact.triangle == kNone) return {1, end, {}, kNone, false};
    const double early = (skin - contact.gap) / -dot(contact.normal, end - start);
    const double time = std::clamp(trace.time - early, 0.0, trace.time);
    return {time, start + (end - start) * time, contact.normal + Vec3{}, contact.triangle, false};
}

Impact Mover::sweep_nearby(Vec3 start, Vec3 end, double skin) {
    Trace first = trace(start, end - start);
    const bool inside = first.first_gap < -body_.lip;
    if (body_.thin && !inside && first.first_gap < tolerance::kLiftBelow * body_.slop)
        return sweep_from_surface(start, end, skin);
    if (!body_.thin && first.first_gap < body_.floor / 2 && first.contact.triangle != kNone)
        first = trace(start, end - start, first.first_gap);
    Impact impact = stop_short(start, end, first, skin);
    impact.started_inside = inside;
    return impact;
}

// The whole move is lifted, so that it passes over the seams of its floor but not under a wall. It is free
// only if it then gets to where the next sweep will start, so no series of moves creeps through.
Impact Mover::sweep_from_surface(Vec3 start, Vec3 end, double skin) {
    const Vec3 offset = lift(start);
    const auto leg = [&](Vec3 from, Vec3 to) {
        return stop_short(from, to, trace(from, to - from), skin + length(offset));
    };
    Impact impact = leg(start + offset, end + offset);
    if (impact.triangle != kNone) return impact;
    const Vec3 landing = end + lift(end);
    if (leg(end + offset, landing).triangle != kNone) impact = leg(start + offset, landing);
    if (impact.triangle == kNone) impact.position = end;
    return impact;
}

Impact Mover::sweep(Vec3 start, Vec3 end) {
    if (tree_.bounds[0].empty()) return {1, end, {}, kNone, false};
    // A distant start would bring more rounding than the slop, so it moves up to the scene first.
    const Aabb& box = tree_.bounds[0];
    const double scale = body_.slop / tolerance::kSlop;
    double skipped = 0, skin = body_.skin;
    for (Vec3 gaps{}; largest(gaps = max(box.low - start, start - box.high)) > 4 * scale;) {
        const int axis = longest_axis(gaps);
        const double pace = start[axis] < box.low[axis] ? end[axis] - start[axis] : start[axis] - end[axis];
        if (pace < gaps[axis] - 2 * scale) return {1, end, {}, kNone, false};
        const double part = (gaps[axis] * (1 - 0x1p-40) - 2 * scale) / pace;
        // The caller's own start + fraction * (end - start) has the rounding of the distant start.
        skin = std::max(skin, std::min(tolerance::kAngle * largest(abs(start)), scale));
        skipped += (1 - skipped) * part;
        start = start + (end - start) * part;
    }
    Impact impact = sweep_nearby(start, end, skin);
    if (impact.triangle != kNone)
        impact.fraction = std::min(skipped + (1 - skipped) * impact.fraction, std::nextafter(1.0, 0.0));
    return impact;
}

Contact Mover::deepest(Vec3 centre, double within) {
    Contact best{within, {}, kNone, false};
    double margin = std::max(within, -body_.radius) + body_.skin;
    walk(centre, {}, 1, margin, [&](int32_t triangle) {
        const Obstacle obstacle(tree_, triangle);
        if (body_.along(obstacle.normal, centre, obstacle).gap >= best.gap) return;
        const Contact contact = body_.contact(centre, obstacle);
        if (contact.gap >= best.gap) return;
        best = contact;
        margin = std::max(best.gap, -body_.radius) + body_.skin;
    });
    return best;
}

}  // namespace planecut::motion
