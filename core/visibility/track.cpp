#include "visibility/track.hpp"

namespace planecut {

Track::Track(const GridProjection& projection, const std::array<Vec3, 2>& ends) : projection_(projection) {
    for (int end = 0; end < 2; ++end) {
        local[end] = projection.local(ends[end]);
        view_[end] = projection.view(local[end]);
        weighted_[end] = projection.weighted(view_[end]);
    }
    for (int wall = 0; wall < GridProjection::kWalls; ++wall)
        seen.keep(projection.inside(wall, view_[0]), projection.inside(wall, view_[1]));
    if (!seen.is_empty() && projection.weight(view_at((seen.from + seen.to) / 2)) <= 0) seen = {0, 0};
    if (seen.is_empty()) return;
    ends_ = {grid_at(seen.from), grid_at(seen.to)};
    nearness_ = {projection.nearness(view_at(seen.from)), projection.nearness(view_at(seen.to))};
    farthest_ = projection.bound(lesser(nearness_[0], nearness_[1]), -1);
    const Vec2 step = ends_[1] - ends_[0];
    line_ = {-step.y, step.x, cross(ends_[0], step)};
}

}  // namespace planecut
