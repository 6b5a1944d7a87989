#include "index/queries.hpp"

#include <stdexcept>

namespace planecut::spatial {
namespace {

constexpr size_t kGrain = 2048;
constexpr int64_t kTestsBetweenPolls = 1 << 18;

// What the sinks of one thread share; see Bvh.
struct Tester : Effort {
    Tester(Job& owner, const Soup& source) : job(owner), soup(source) {}

    const Soup& next_test() {
        if (++triangles % kTestsBetweenPolls == 0) job.poll();
        return soup;
    }

    Job& job;
    const Soup& soup;
};

enum class Wanted : uint8_t { kFirst, kAny, kAll };

struct HitSink {
    bool take(int32_t triangle) {
        const auto hit = tester->next_test().intersect(ray, triangle);
        if (!hit || hit->t > limit || (cull && !hit->front)) return false;
        hits.push_back(*hit);
        if (wanted == Wanted::kAll) return false;
        limit = wanted == Wanted::kAny ? -1 : lesser(limit, hit->reach * (1 + 2 * tolerance::kRounding));
        return true;
    }

    // The first of these is the first hit, and with kAll the rest follow in order.
    std::span<const Hit> result() {
        if (hits.size() > 1) std::erase_if(hits, [&](const Hit& hit) { return hit.t > limit; });
        if (hits.size() > 1) tester->soup.put_in_order(ray, hits);
        return hits;
    }

    Ray ray{};
    double limit = 0;
    std::vector<Hit> hits;
    Tester* tester = nullptr;
    Wanted wanted = Wanted::kFirst;
    bool cull = false;
};

// Answers for a chunk's rays, which must be asked for in order.
class Caster : public Tester {
  public:
    Caster(Job& owner, const Queries& queries, const Rays& rays, const Wanted& wanted)
        : Tester(owner, queries.soup), tree_(queries.tree), rays_(rays) {
        for (HitSink& sink : sinks_) sink.tester = this, sink.wanted = wanted, sink.cull = rays.cull;
    }

    std::span<const Hit> hits_of(size_t ray) {
        static_assert(kGrain % kBatch == 0);
        if (ray % kBatch == 0) cast_batch(ray);
        return sinks_[ray % kBatch].result();
    }

  private:
    void cast_batch(size_t number) {
        const auto batch = std::span(sinks_).first(std::min(kBatch, rays_.count - number));
        for (HitSink& sink : batch) {
            sink.ray = rays_[number++];
            sink.limit = sink.ray.far;
            sink.hits.clear();
        }
        nodes += std::visit([&](const auto& kind) { return kind.along(batch); }, tree_);
    }

    const Tree& tree_;
    const Rays& rays_;
    std::array<HitSink, kBatch> sinks_;
};

// Multiplies the filters that a ray meets, until it is as good as dark.
struct FilterSink {
    static constexpr double kDark = 0x1p-16;

    bool take(int32_t triangle) {
        const auto hit = tester->next_test().intersect(ray, triangle);
        if (!hit) return false;
        // Several triangles may report one crossing of an edge.
        hit->contact == HitKind::kInterior ? dim(triangle) : borders.push_back(*hit);
        if (largest(passed) >= kDark) return false;
        limit = -1;
        return true;
    }

    void dim(int32_t triangle) {
        const Vec3 filter = filters[triangle];
        varies = varies || std::isnan(filter.x);
        if (!std::isnan(filter.x)) passed = {passed.x * filter.x, passed.y * filter.y, passed.z * filter.z};
    }

    Vec3 result() {
        if (borders.size() > 1) tester->soup.put_in_order(ray, borders);
        for (const Hit& hit : borders) dim(hit.triangle);
        return largest(passed) < kDark ? Vec3{} : varies ? Vec3{NAN, NAN, NAN} : passed;
    }

    Tester* tester = nullptr;
    std::span<const Vec3> filters;
    Ray ray{};
    double limit = 0;
    Vec3 passed{1, 1, 1};
    bool varies = false;
    std::vector<Hit> borders{};
};

struct BoxSink {
    bool take(int32_t triangle) {
        found.push_back(triangle);
        return false;
    }

    Ray ray{};
    double limit = 0;
    std::vector<int32_t> found;
};

struct ClosestSink {
    bool take(int32_t candidate) {
        const Vec3 place = tester->next_test().closest_point(point, candidate);
        const double distance = dot(place - point, place - point);
        if (distance > limit || (distance == limit && candidate < triangle)) return false;
        limit = distance, found = place, triangle = candidate;
        return true;
    }

    Tester* tester;
    Vec3 point;
    double limit;
    Vec3 found{NAN, NAN, NAN};
    int32_t triangle = -1;
};

struct RegionSink {
    bool take(int32_t triangle) {
        if (tester.next_test().reaches(region, triangle)) found.push_back(triangle);
        return false;
    }

    // 0 if the volume may reach the region, and otherwise past the limit.
    double operator()(const Volume& volume) const {
        for (const HalfSpace& half : region) {
            const Vec3 highest = max(half.normal, {}), lowest = min(half.normal, {});
            const double size = largest(max(abs(volume.low), abs(volume.high))) + volume.radius;
            const double height = dot(highest, volume.high) + dot(lowest, volume.low) + half.offset;
            if (height + volume.radius + tolerance::kRounding * size < 0) return 1;
        }
        return 0;
    }

    Tester tester;
    std::span<const HalfSpace> region;
    std::vector<int32_t>& found;
    double limit = 0;
};

}  // namespace

inline Ray Rays::operator[](size_t number) const {
    const Vec3 origin = origins[number], direction = directions[number];
    const auto bounded = [&](Vec3 size) {
        return size.x <= largest_coordinate && size.y <= largest_coordinate && size.z <= largest_coordinate;
    };
    if (!bounded(abs(origin)) || !bounded(abs(direction)) ||
        largest(abs(direction)) * largest_coordinate < 1) {
        throw std::invalid_argument("a ray is not finite, or has no direction");
    }
    return {origin, direction, near[number], far[number]};
}

Effort Queries::first_hits(Job& job, const Rays& rays, std::span<double> t, std::span<int32_t> triangles,
                           std::span<Vec2> weights, std::span<bool> tied) const {
    constexpr Hit kMiss{HUGE_VAL, {NAN, NAN}, 0, -1, HitKind::kInterior, false};
    constexpr Wanted kWanted = Wanted::kFirst;
    PerThread<Caster> casters(job, job, *this, rays, kWanted);
    std::atomic<int64_t> nodes = 0, tests = 0;
    job.run("casting rays", rays.count, kGrain, [&](const Job::Chunk& chunk) {
        Caster& caster = casters[chunk];
        for (size_t ray = chunk.begin; ray < chunk.end; ++ray) {
            const auto hits = caster.hits_of(ray);
            const Hit& hit = hits.empty() ? kMiss : hits[0];
            t[ray] = hit.t, triangles[ray] = hit.triangle, weights[ray] = hit.weights;
            tied[ray] = hits.size() > 1;
        }
        nodes += std::exchange(caster.nodes, 0);
        tests += std::exchange(caster.triangles, 0);
    });
    return {nodes, tests};
}

void Queries::any_hits(Job& job, const Rays& rays, std::span<bool> blocked) const {
    constexpr Wanted kWanted = Wanted::kAny;
    PerThread<Caster> casters(job, job, *this, rays, kWanted);
    job.run("casting rays", rays.count, kGrain, [&](const Job::Chunk& chunk) {
        Caster& caster = casters[chunk];
        for (size_t ray = chunk.begin; ray < chunk.end; ++ray) blocked[ray] = !caster.hits_of(ray).empty();
    });
}

void Queries::transmit(Job& job, const Rays& rays, std::span<const Vec3> filters,
                       std::span<Vec3> passed) const {
    job.run("casting rays", rays.count, kBatch, [&](const Job::Chunk& chunk) {
        Tester tester(job, soup);
        std::vector<FilterSink> sinks;
        sinks.reserve(kBatch);
        for (size_t ray = chunk.begin; ray < chunk.end; ++ray)
            sinks.push_back({&tester, filters, rays[ray], rays.far[ray]});
        std::get<Bvh>(tree).along(std::span(sinks));
        for (size_t ray = chunk.begin; FilterSink& sink : sinks) passed[ray++] = sink.result();
    });
}

Lists<ListedHit> Queries::all_hits(Job& job, const Rays& rays, int64_t most) const {
    constexpr Wanted kWanted = Wanted::kAll;
    PerThread<Caster> casters(job, job, *this, rays, kWanted);
    const auto answer = [&](size_t ray, const Job::Chunk& chunk, std::vector<ListedHit>& list) {
        for (const Hit& hit : casters[chunk].hits_of(ray)) {
            list.push_back({hit.t, static_cast<double>(hit.triangle), hit.weights});
        }
    };
    return gather_lists<ListedHit>(job, "casting rays", rays.count, kGrain, most, answer);
}

Lists<int32_t> Queries::boxes_met(Job& job, const Rays& rays, int64_t most) const {
    PerThread<std::array<BoxSink, kBatch>> sinks(job);
    const auto answer = [&](size_t ray, const Job::Chunk& chunk, std::vector<int32_t>& list) {
        if (ray % kBatch == 0) {
            const auto batch = std::span(sinks[chunk]).first(std::min(kBatch, rays.count - ray));
            for (size_t number = ray; BoxSink& sink : batch) {
                sink.ray = rays[number++];
                sink.limit = sink.ray.far;
                sink.found.clear();
            }
            std::visit([&](const auto& kind) { kind.along(batch); }, tree);
        }
        std::ranges::copy(sinks[chunk][ray % kBatch].found, std::back_inserter(list));
    };
    return gather_lists<int32_t>(job, "casting rays", rays.count, kGrain, most, answer);
}

void Queries::closest(Job& job, std::span<const Vec3> points, double within, std::span<Vec3> found,
                      std::span<int32_t> triangles) const {
    job.run("finding closest points", points.size(), kBatch, [&](const Job::Chunk& chunk) {
        Tester tester(job, soup);
        std::vector<ClosestSink> sinks;
        sinks.reserve(kBatch);
        for (size_t query = chunk.begin; query < chunk.end; ++query)
            sinks.push_back({&tester, points[query], within * within});
        std::visit([&](const auto& kind) { kind.around(std::span(sinks)); }, tree);
        for (size_t query = chunk.begin; const ClosestSink& sink : sinks)
            found[query] = sink.found, triangles[query++] = sink.triangle;
    });
}

Lists<int32_t> Queries::inside(Job& job, std::span<const HalfSpace> halves, std::span<const int64_t> offsets,
                               int64_t most) const {
    const auto answer = [&](size_t region, const Job::Chunk& /*chunk*/, std::vector<int32_t>& list) {
        RegionSink sink{
            {job, soup}, halves.subspan(offsets[region], offsets[region + 1] - offsets[region]), list};
        std::visit([&](const auto& kind) { kind.search(sink, sink); }, tree);
    };
    return gather_lists<int32_t>(job, "culling", offsets.size() - 1, 1, most, answer);
}

}  // namespace planecut::spatial
