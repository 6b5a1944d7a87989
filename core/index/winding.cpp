#include "index/winding.hpp"

#include <limits>
#include <numbers>

namespace planecut::spatial {
namespace {

constexpr double kSphere = 4 * std::numbers::pi;
// The dipoles' next terms are at most twice the doubt, but they point every way and mostly cancel.
constexpr double kTrust = 4, kFirstReach = 1.5, kLastReach = 32;

// A sum of triangles' solid angles, positive from behind. Half of each is the argument of a complex number
// (Van Oosterom and Strackee 1983), so a product and its count of whole turns save all arctangents but one.
class SolidAngles {
  public:
    void add(Vec3 a, Vec3 b, Vec3 c) {
        const double la = length(a), lb = length(b), lc = length(c);
        const double x = la * lb * lc + dot(a, b) * lc + dot(b, c) * la + dot(c, a) * lb;
        const double y = dot(a, cross(b - a, c - a));
        const Vec2 next{product_.x * x - product_.y * y, product_.x * y + product_.y * x};
        const double size = std::abs(next.x) + std::abs(next.y);
        if (size < std::numeric_limits<double>::min()) return;
        const bool was_up = product_.y >= 0, is_up = next.y >= 0;
        turns_ += (y >= 0 && was_up && !is_up ? 1 : 0) - (y < 0 && !was_up && is_up ? 1 : 0);
        product_ = next * (1 / size);
    }
    [[nodiscard]] double sum() const {
        return 2 * std::atan2(product_.y + 0.0, product_.x) + kSphere * turns_;
    }

  private:
    Vec2 product_{1, 0};
    int turns_ = 0;
};

}  // namespace

Winding::Winding(Job& job, const Soup& soup) : soup_(soup) {
    const Bvh tree(job, soup);
    for (const Bvh::Node& node : tree.nodes()) children_.push_back(node.children);
    dipoles_.resize(children_.size());
    const auto dipole_of = [&](int32_t child) {
        if (child > 0) return dipoles_[child];
        const auto [a, b, c] = soup.corners(~child);
        const Vec3 centre = a + ((b - a) + (c - a)) * (1.0 / 3), moment = cross(b - a, c - a) * 0.5;
        return Dipole{centre, moment, length(moment),
                      std::max({length(a - centre), length(b - centre), length(c - centre)})};
    };
    for (size_t node = dipoles_.size(); node-- > 0;) {
        std::array<Dipole, 4> parts;
        for (size_t lane = 0; lane < 4; ++lane)
            if (children_[node][lane] != Bvh::kEmpty) parts[lane] = dipole_of(children_[node][lane]);
        Dipole& whole = dipoles_[node];
        for (const Dipole& part : parts) whole.area += part.area, whole.moment = whole.moment + part.moment;
        for (const Dipole& part : parts)
            if (part.area > 0) whole.centre = whole.centre + part.centre * (part.area / whole.area);
        for (const Dipole& part : parts)
            if (part.area > 0)
                whole.radius = greater(whole.radius, length(part.centre - whole.centre) + part.radius);
    }
}

Winding::Estimate Winding::estimate(Vec3 point, double reach, std::vector<int32_t>& stack) const {
    Estimate total;
    SolidAngles exact;
    for (stack.assign(1, 0); !stack.empty();) {
        const auto& children = children_[stack.back()];
        stack.pop_back();
        for (const int32_t child : children) {
            if (child < 0) {
                const auto [a, b, c] = soup_.corners(~child);
                exact.add(a - point, b - point, c - point);
            }
            if (child <= 0 || dipoles_[child].area == 0) continue;
            const Dipole& dipole = dipoles_[child];
            const Vec3 offset = dipole.centre - point;
            const double square = dot(offset, offset), near = reach * dipole.radius;
            if (square <= near * near) {
                stack.push_back(child);
                continue;
            }
            const double falloff = 1 / (square * std::sqrt(square));
            total.angle += dot(dipole.moment, offset) * falloff;
            total.doubt += dipole.area * dipole.radius * falloff;
        }
    }
    total.angle += exact.sum();
    return total;
}

void Winding::numbers(Job& job, std::span<const Vec3> points, std::span<double> found) const {
    job.run("finding winding numbers", points.size(), 256, [&](const Job::Chunk& chunk) {
        std::vector<int32_t> stack;
        for (size_t point = chunk.begin; point < chunk.end; ++point) {
            double reach = kFirstReach;
            Estimate best = estimate(points[point], reach, stack);
            while (reach < kLastReach && kTrust * std::abs(std::abs(best.angle) - kSphere / 2) < best.doubt)
                best = estimate(points[point], reach *= 2, stack);
            found[point] = best.angle / kSphere;
        }
    });
}

}  // namespace planecut::spatial
