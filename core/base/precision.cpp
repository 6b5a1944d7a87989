#include "base/precision.hpp"

#include <array>
#include <bit>
#include <limits>

#include "base/tolerances.hpp"

namespace planecut {
namespace {

using namespace tolerance;

constexpr size_t kGrain = 8192;
constexpr size_t kAhead = 24;  // Corners. A scan's faces jump about among its vertices.

// What one number shows. A vertex has a byte of these for each axis.
enum Digits : uint8_t {
    kSingle = 1,       // It may be a float32, or one in print.
    kSixDecimals = 2,  // It has no more.
    kRounded = 4,      // It uses more places than people type.
    kUneven = 8,       // It is no whole number of eighths.
};
constexpr uint32_t kEachAxis = 0x010101;

bool is_whole(double scaled) { return std::abs(scaled - std::rint(scaled)) <= 0x1p-51 * scaled; }

// Whether a positive number, `off` from the nearest float32, is what printing one gives.
bool is_printed_single(double size, double off) {
    constexpr int kLeast = -43, kMost = 14;
    static const auto seventh_digit = [] {
        std::array<double, kMost - kLeast + 1> scales{};
        for (int exponent = kLeast; exponent <= kMost; ++exponent)
            scales[exponent - kLeast] = std::pow(10, 6 - std::floor(exponent * std::log10(2)));
        return scales;
    }();
    const int exponent = static_cast<int>(std::bit_cast<uint64_t>(size) >> 52U) - 1023;
    if (exponent < kLeast || exponent > kMost) return exponent < kLeast;
    double scale = seventh_digit[exponent - kLeast];
    if (size * scale >= 1e7) scale /= 10;
    if (is_whole(size * scale) || off <= 0x1p-44 * size) return true;
    scale *= 10;
    while (off * scale <= 0.5) {
        if (is_whole(size * scale)) return true;
        scale *= 10;
    }
    return false;
}

uint32_t digits_of(double value) {
    const double size = std::abs(value);
    if (size * 8 == std::rint(size * 8)) return kSingle | kSixDecimals;
    const auto single = static_cast<float>(size);
    const double off = std::abs(size - single);
    const uint32_t decimals = is_whole(size * 1e6) ? kSixDecimals : 0;
    if (off == 0)
        return kUneven | kSingle | decimals |
               ((std::bit_cast<uint32_t>(single) & 0xFFFU) != 0 ? kRounded : 0);
    const bool printed = (decimals != 0 && off <= 5e-7) || is_printed_single(size, off);
    return kUneven | decimals | (printed ? kSingle : 0) | (is_whole(size * 1e4) ? 0 : kRounded);
}

struct Outline {
    Vec3 low, high, area{};
    uint32_t all = ~0U, any = 0;  // The digits of its corners.

    [[nodiscard]] bool has_all(Digits digits) const {
        return (all & digits * kEachAxis) == digits * kEachAxis;
    }
    [[nodiscard]] bool has(Digits digits, int axis) const { return (any >> (8 * axis) & digits) != 0; }
};

// How far rounding may have moved the face along each axis.
Vec3 errors_of(const Outline& face, Vec3 extent, Vec3 reach, const std::optional<Vec3>& shift) {
    const bool rounded = (face.any & kRounded * kEachAxis) != 0;
    const bool single = shift || (rounded && face.has_all(kSingle));
    const bool decimal = rounded && face.has_all(kSixDecimals);
    const auto error = [&](int axis) {
        const double own = reach[axis] + (shift ? std::abs((*shift)[axis]) : 0);
        const bool shown = face.has(kRounded, axis) && face.has_all(kSingle);
        // Equal numbers round alike, so a face that is level in this axis owes nothing to the others.
        const bool level = extent[axis] == 0;
        double sum = kDoubleError * own;
        if (single && (shown || (own < kLargestSingle && (shift || !level)))) sum += kSingleError * own;
        if (single && !level)
            sum += kSingleError / 2 * lesser(largest(reach), kTurningRadius * largest(extent));
        if (decimal && (!level || face.has(kRounded, axis)))
            sum += lesser(kDecimalError, kDecimalOfReach * (level ? own : largest(reach)));
        return sum;
    };
    return {error(0), error(1), error(2)};
}

Precision precision_of(const Outline& face, bool is_point, const std::optional<Vec3>& shift) {
    const Vec3 extent = face.high - face.low, reach = max(abs(face.low), abs(face.high));
    const Vec3 errors = errors_of(face, extent, reach, shift);
    const double size = largest(extent), spread = errors.x + errors.y + errors.z;
    if (size == 0) return {spread, is_point ? std::numeric_limits<double>::infinity() : 0, 2 * spread};

    const double area = length(face.area), least = kDoubleError * largest(reach);
    const Vec3 normal = area > 0 ? abs(face.area) * (1 / area) : Vec3{1, 1, 1};
    const double rise = dot(normal, extent);
    // Turning mixes two axes, so a face with even numbers in two was never turned.
    int uneven = 0;
    for (int axis = 0; axis < 3; ++axis) uneven += face.has(kUneven, axis) && extent[axis] > 0 ? 1 : 0;
    const double doubt = uneven >= 2 ? kUnknownError : 0;
    const double most = greater(kSlackOfFace * size, least);
    // Nobody means a millionth of a unit between faces of a unit or more.
    const double hair = lesser(2 * kDecimalError, kUnknownError / 2 * size);
    // A level face hides its rounding in the one number that all its corners share.
    const auto hidden = [&](int axis) {
        const double own = reach[axis];
        return face.has(kRounded, axis) && own < kLargestSingle
                   ? lesser(kSingleError * own, kUnknownError * size)
                   : 0;
    };
    const double floor = largest({doubt * rise, hair, dot(normal, {hidden(0), hidden(1), hidden(2)})});
    return {lesser(dot(normal, errors), most) + kArithmeticError * (rise + area / size), floor,
            lesser(2 * spread, 2 * most) + (2 * doubt + kArithmeticError) * size + hair};
}

}  // namespace

Buffer<Precision> measure_precision(Job& job, std::span<const Vec3> vertices,
                                    std::span<const int32_t> corners, std::span<const int64_t> offsets,
                                    std::optional<Vec3> shift) {
    Buffer<uint32_t> digits(vertices.size());
    job.for_each("measuring", vertices.size(), kGrain, [&](size_t vertex) {
        const auto [x, y, z] = vertices[vertex];
        digits[vertex] = digits_of(x) | digits_of(y) << 8U | digits_of(z) << 16U;
    });
    Buffer<Precision> found(offsets.size() - 1);
    job.for_each("measuring", found.size(), kGrain, [&](size_t number) {
        if (const size_t ahead = offsets[number] + kAhead; ahead + 3 <= corners.size()) {
            for (const int32_t corner : corners.subspan(ahead, 3))
                __builtin_prefetch(&vertices[corner]), __builtin_prefetch(&digits[corner]);
        }
        const auto own = corners.subspan(offsets[number], offsets[number + 1] - offsets[number]);
        const Vec3& anchor = vertices[own[0]];
        Outline face{anchor, anchor};
        Vec3 last{};
        for (const int32_t corner : own) {
            const Vec3& point = vertices[corner];
            face.low = min(face.low, point);
            face.high = max(face.high, point);
            face.area = face.area + cross(last, point - anchor);
            face.all &= digits[corner];
            face.any |= digits[corner];
            last = point - anchor;
        }
        if (own.size() == 2) face.area = cross(last, {0, 0, length(last)});
        found[number] = precision_of(face, own.size() == 1, shift);
    });
    return found;
}

}  // namespace planecut
