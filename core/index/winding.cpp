#include "index/winding.hpp"

#include <limits>
#include <numbers>

namespace planecut::spatial {
namespace {

constexpr double kSphere = 4 * std::numbers::pi;
// The dipoles' next terms are at most twice the doubt, but they point every way and mostly cancel.
constexpr double kTrust = 4;
constexpr float kFirstReach = 1.5, kLastReach = 32;
// A radius grows by the rounding of its centre to float32. Between the other two, a cubed distance is a
// float.
constexpr double kRounding = 0x1p-22, kLeastRadius = 0x1p-30, kFarthest = 0x1p40;

struct Dipole {
    Vec3 centre{}, moment{};
    double area = 0, radius = 0;

    static Dipole of_triangle(Vec3 a, Vec3 b, Vec3 c) {
        const Vec3 middle = a + ((b - a) + (c - a)) * (1.0 / 3), vector_area = cross(b - a, c - a) * 0.5;
        return {middle, vector_area, length(vector_area),
                std::max({length(a - middle), length(b - middle), length(c - middle)})};
    }

    static Dipole of_parts(const std::array<Dipole, 4>& parts) {
        Dipole whole;
        for (const Dipole& part : parts) whole.area += part.area, whole.moment = whole.moment + part.moment;
        for (const Dipole& part : parts)
            if (part.area > 0) whole.centre = whole.centre + part.centre * (part.area / whole.area);
        for (const Dipole& part : parts)
            if (part.area > 0)
                whole.radius = greater(whole.radius, length(part.centre - whole.centre) + part.radius);
        return whole;
    }
};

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
    centre_ = tree.centre(), scale_ = tree.scale(), depth_ = tree.depth();
    nodes_.resize(tree.nodes().size());
    std::vector<Dipole> wholes(nodes_.size());
    const auto dipole_of = [&](int32_t child) {
        if (child >= 0) return child == Bvh::kEmpty ? Dipole{} : wholes[child];
        const auto local = [&](int corner) { return (soup.corner(~child, corner) - centre_) * scale_; };
        return Dipole::of_triangle(local(0), local(1), local(2));
    };
    for (size_t number = nodes_.size(); number-- > 0;) {
        Dipoles& node = nodes_[number];
        std::array<Dipole, 4> parts;
        for (int lane = 0; lane < 4; ++lane) {
            const int32_t child = tree.nodes()[number].children[lane];
            const Dipole& part = parts[lane] = dipole_of(child);
            for (int axis = 0; axis < 3; ++axis) {
                node.centres[axis][lane] = static_cast<float>(part.centre[axis]);
                node.moments[axis][lane] = static_cast<float>(part.moment[axis]);
            }
            node.radii[lane] =
                static_cast<float>(part.radius + kRounding * length(part.centre) + kLeastRadius);
            node.areas[lane] = static_cast<float>(part.area);
            node.children[lane] = part.area > 0 ? child : Bvh::kEmpty;
        }
        wholes[number] = Dipole::of_parts(parts);
    }
}

Winding::Estimate Winding::estimate(Vec3 point, float reach, std::span<int32_t> stack) const {
    std::array<float, 3> local{};
    for (int axis = 0; axis < 3; ++axis)
        local[axis] = static_cast<float>(std::clamp((point - centre_)[axis] * scale_, -kFarthest, kFarthest));
    Float4 angles{}, doubts{};
    SolidAngles exact;
    stack[0] = 0;
    for (size_t size = 1; size > 0;) {
        const int32_t child = stack[--size];
        if (child < 0) {
            const auto [a, b, c] = soup_.corners(~child);
            exact.add(a - point, b - point, c - point);
            continue;
        }
        const Dipoles& node = nodes_[child];
        Float4 squares{}, fluxes{};
        for (int axis = 0; axis < 3; ++axis) {
            const Float4 offsets = node.centres[axis] - local[axis];
            squares += offsets * offsets, fluxes += offsets * node.moments[axis];
        }
        const Float4 reaches = reach * node.radii;
        const Int4 are_near = squares <= reaches * reaches,
                   are_opened = are_near & (node.children != Bvh::kEmpty);
        const Float4 falloffs = are_near ? Float4{} : 1 / (squares * square_root(squares));
        angles += fluxes * falloffs, doubts += node.areas * node.radii * falloffs;
        for (int lane = 0; lane < 4; ++lane) {  // Without a branch, which would often be wrong.
            stack[size] = node.children[lane];
            size += are_opened[lane] != 0 ? 1 : 0;
        }
    }
    return {sum(angles) + exact.sum(), sum(doubts)};
}

void Winding::numbers(Job& job, std::span<const Vec3> points, std::span<double> found) const {
    job.run("finding winding numbers", points.size(), 256, [&](const Job::Chunk& chunk) {
        std::vector<int32_t> stack(3 * depth_ + 1);
        for (size_t point = chunk.begin; point < chunk.end; ++point) {
            float reach = kFirstReach;
            Estimate best = estimate(points[point], reach, stack);
            while (reach < kLastReach && kTrust * std::abs(std::abs(best.angle) - kSphere / 2) < best.doubt)
                best = estimate(points[point], reach *= 2, stack);
            found[point] = best.angle / kSphere;
        }
    });
}

}  // namespace planecut::spatial
