// The cuts that a coded image can name. Posts stand evenly along each edge of a cell, one at every corner,
// and a cut joins two of them. So a cut's precision scales with its cell, and long thin cells waste no bits.
//
//     0---1---2---3
//     |      /    |      start 2, span 5
//     9    /      4
//     |   /       |
//     8---7---6---5
//
// Stored files depend on every rounding here: changing an expression changes the format.
#pragma once

#include <cstdint>
#include <vector>

#include "geometry/cell.hpp"

namespace planecut::image_coding {

using namespace geometry;

// Each grade has twice the posts of the one before, until they are `kClosestPosts` pixels apart.
constexpr int kGrades = 14;
constexpr double kFewestPosts = 6;
constexpr double kClosestPosts = 0.75;

// From post `start` to the post `span` further on, in the fence of this grade.
struct Cut {
    int32_t grade, start, span;

    bool operator==(const Cut&) const = default;
};

class Fence {
  public:
    struct Post {
        Vec2 point;
        int edge;  // The one that leaves it.
    };

    void build(Cell cell, int grade) {
        double perimeter = 0;
        for (size_t edge = 0; edge < cell.size(); ++edge) perimeter += length(run_of(cell, edge));
        const double wanted = perimeter / (kFewestPosts * (1 << grade));
        const double spacing = std::max(wanted, kClosestPosts);
        finest_ = wanted <= kClosestPosts || grade + 1 == kGrades;
        posts_.clear();
        corners_.clear();
        for (size_t edge = 0; edge < cell.size(); ++edge) {
            const Vec2 run = run_of(cell, edge);
            const int panels = std::max(1, static_cast<int>(std::floor(length(run) / spacing + 0.5)));
            const Vec2 panel = run * (1.0 / panels);
            corners_.push_back(size());
            for (int post = 0; post < panels; ++post) {
                posts_.push_back({cell[edge] + panel * post, static_cast<int>(edge)});
            }
        }
        corners_.push_back(size());
    }

    [[nodiscard]] int size() const { return static_cast<int>(posts_.size()); }
    [[nodiscard]] bool is_finest() const { return finest_; }
    [[nodiscard]] Vec2 point(int post) const { return posts_[post].point; }
    // For numbers less than one round out of range.
    [[nodiscard]] int wrapped(int post) const {
        return post < 0 ? post + size() : post >= size() ? post - size() : post;
    }

    // Whether the chord between two posts, first <= last, runs through the inside.
    [[nodiscard]] bool divides(int first, int last) const {
        return last > corners_[posts_[first].edge + 1] && first + size() > corners_[posts_[last].edge + 1];
    }

    // The post nearest to one of another fence round the same cell.
    [[nodiscard]] int nearest(const Fence& other, int post) const {
        const int edge = other.posts_[post].edge;
        const double part = static_cast<double>(post - other.corners_[edge]) / other.panels(edge);
        return wrapped(corners_[edge] + static_cast<int>(std::lround(part * panels(edge))));
    }

    // Appends the piece whose boundary runs from `start` on to `end`, and the other one.
    void cut(Cell cell, int start, int end, Corners& first, Corners& second) const {
        const Knife knife{*this, cell, start, end};
        split(cell, knife, knife, first, second);
    }

  private:
    // Sides follow from post numbers alone, so they are exact.
    struct Knife {
        const Fence& fence;
        Cell cell;
        int start, end;

        int operator[](size_t corner) const {
            const int post = fence.corners_[corner];
            if (post == start || post == end) return 0;
            return fence.wrapped(post - start) < fence.wrapped(end - start) ? 1 : -1;
        }
        [[nodiscard]] Vec2 crossing(const Vec2& from, const Vec2& /*to*/) const {
            return fence.point(&from - cell.data() == fence.posts_[start].edge ? start : end);
        }
        static Vec2 along(Vec2 corner, int /*sign*/) { return corner; }
    };

    static Vec2 run_of(Cell cell, size_t edge) {
        return cell[edge + 1 == cell.size() ? 0 : edge + 1] - cell[edge];
    }
    [[nodiscard]] int panels(int edge) const { return corners_[edge + 1] - corners_[edge]; }

    std::vector<Post> posts_;
    std::vector<int> corners_;  // The post at each corner, and then the number of posts.
    bool finest_ = false;
};

}  // namespace planecut::image_coding
