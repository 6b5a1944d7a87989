#include "screen/piece.hpp"

namespace planecut {
namespace {

struct LineKnife {
    Line line;

    [[nodiscard]] ScreenPiece::Corner crossing(const ScreenPiece::Corner& from,
                                               const ScreenPiece::Corner& /*to*/) const {
        return {meet(from.edge, line), from.edge};
    }
    [[nodiscard]] ScreenPiece::Corner along(const ScreenPiece::Corner& corner, int sign) const {
        return {corner.point, sign > 0 ? line : -line};
    }
};

std::array<Vec2, 2> bounds_of(const ScreenPiece& piece) {
    Vec2 low = piece[0].point, high = low;
    for (const auto& corner : piece) {
        low = min(low, corner.point);
        high = max(high, corner.point);
    }
    return {low, high};
}

}  // namespace

ScreenPiece::ScreenPiece(const GridTriangle& triangle) {
    for (int edge = 0; edge < 3; ++edge) push_back({triangle.corners[edge].vec(), triangle.line(edge)});
    assert(is_convex());
}

bool ScreenPiece::is_convex() const {
    for (size_t corner = 0; corner < size_; ++corner) {
        const Line &edge = corners_[corner].edge, &next = corners_[(corner + 1) % size_].edge;
        if (cross(Vec2{edge.a, edge.b}, Vec2{next.a, next.b}) <= 0 || reach(edge) != kPositive) return false;
    }
    return true;
}

GridBox ScreenPiece::box() const {
    const auto [low, high] = bounds_of(*this);
    return GridBox::around(low, high, 0.5);
}

Line ScreenPiece::bisector() const {
    const auto [low, high] = bounds_of(*this);
    const Vec2 middle = (low + high) * 0.5;
    return (high.x - low.x > high.y - low.y ? Line{1, 0, -middle.x} : Line{0, 1, -middle.y}).snapped();
}

ScreenPiece ScreenPiece::cut(const Line& knife) {
    std::array<int, kCrowded + 4> signs{};
    unsigned sides = kNeither;
    for (size_t corner = 0; corner < size_; ++corner) sides |= reach_of(signs[corner] = side(knife, corner));

    ScreenPiece rest;
    if (sides == kPositive) return rest;
    ScreenPiece whole;
    for (const Corner& corner : *this) (sides == kBoth ? whole : rest).push_back(corner);
    size_ = 0;
    if (sides == kBoth) split(whole, signs, LineKnife{knife}, *this, rest);
    assert(is_convex() && rest.is_convex());
    return rest;
}

void ScreenPiece::clip(const GridTriangle& triangle) {
    for (int edge = 0; edge < 3; ++edge) cut(triangle.line(edge));
}

}  // namespace planecut
