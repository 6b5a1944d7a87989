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
    whole_ = part(seen);
    farthest_ = projection.bound(lesser(whole_.nearness[0], whole_.nearness[1]), -1);
}

TrackPart Track::part(Interval interval) const {
    const Vec3 from = view_at(interval.from), to = view_at(interval.to);
    const std::array ends{projection_.on_grid(from), projection_.on_grid(to)};
    return {
        {ends[0], ends[1], TrackPart::kMargin}, ends, {projection_.nearness(from), projection_.nearness(to)}};
}

}  // namespace planecut
