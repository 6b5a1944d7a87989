#include "raster/accumulator.hpp"

namespace planecut::raster {
namespace {

int32_t highest(Int4 lanes) { return std::max(std::max(lanes[0], lanes[1]), std::max(lanes[2], lanes[3])); }

// Calls `visit(slot, lanes)` for each slot but the background's.
template <class Visit>
void for_each_slot(Int4 slots, const Visit& visit) {
    for (int32_t slot = slots[0]; any(slots); slot = highest(slots)) {
        if (slot != 0) visit(slot, slots == slot);
        slots &= slots != slot;
    }
}

}  // namespace

void Palette::clear() {
    entries_.resize(1);
    flats.resize(1);
    varyings_.clear();
    mattes_.resize(1);
    is_flat_ = is_matte_ = true;
    has_one_color_ = shader_.white_light().bend < 0;
}

void Palette::update() {
    for (size_t slot = entries_.size(); slot < tile_.slots.size(); ++slot) {
        const Shader::Paint paint = shader_.paint_of(tile_.slots[slot].plane);
        entries_.push_back({paint, -1});
        flats.push_back(paint.flat());
        is_flat_ &= paint.finish == nullptr;
        is_matte_ &= paint.is_matte;
        has_one_color_ &= !any(paint.color != entries_[1].paint.color);
    }
}

const Shader::Varying& Palette::varying_of(int32_t slot) {
    Entry& entry = entries_[slot];
    if (entry.varying < 0) {
        entry.varying = static_cast<int32_t>(varyings_.size());
        varyings_.push_back(shader_.varying_of(tile_.slots[slot].plane, *entry.paint.finish, tile_.corner()));
    }
    return varyings_[entry.varying];
}

const Shader::Matte* Palette::mattes() {
    for (size_t slot = mattes_.size(); slot < entries_.size(); ++slot)
        mattes_.push_back(shader_.matte_of(tile_.slots[slot].plane, entries_[slot].paint, tile_.corner()));
    return mattes_.data();
}

int64_t Accumulator::run(std::span<const Pattern> patterns) {
    palette.clear();
    if (const int32_t owner = tile.sole_owner(); owner != 0) {
        palette.update();
        float count = 0;
        for (const Pattern& pattern : patterns) count += static_cast<float>(4 >> pattern.cell_shift);
        if (palette.is_flat()) {
            sums.fill(Colors::of(palette.flats[owner] * count));
            const auto samples = static_cast<int64_t>(count) * tile.area().width() * tile.area().height();
            tile.written += samples;
            return samples;
        }
    }
    sums.fill(Colors{});
    int64_t covered = 0;
    for (const Pattern& pattern : patterns) {
        tile.draw(pattern);
        layers.visit(pattern,
                     [&](auto fragments, Int4 lanes) { covered += add_layers(pattern, fragments, lanes); });
        palette.update();
        Int4 owned{};
        for (int cell = 0; cell < pattern.cell_count(); ++cell) owned -= tile.owners[cell] != 0;
        covered += sum(owned);
        palette.is_flat() ? add_flat(pattern) : palette.is_matte() ? add_matte(pattern) : add_shaded(pattern);
    }
    return covered;
}

// Blends these lanes down to their owners, and takes them from those.
int32_t Accumulator::add_layers(const Pattern& pattern, std::span<const Tile::Fragment> fragments,
                                Int4 lanes) {
    if (palette.flats.size() < tile.slots.size()) palette.update();
    const int cell = fragments[0].cell;
    Colors color{};
    Int4 covered = lanes & (tile.owners[cell] != 0);
    const auto put_behind = [&](int32_t slot, Int4 own) {
        color = color.over(palette.at(slot, pattern, cell, own));
    };
    for (const Tile::Fragment& fragment : fragments) {
        put_behind(fragment.slot, fragment.lanes & lanes);
        covered |= fragment.lanes & lanes;
    }
    for_each_slot(tile.owners[cell] & lanes, put_behind);
    tile.owners[cell] &= ~lanes;

    if (pattern.cell_shift == 0) {
        const Float4 total{sum(color.red), sum(color.green), sum(color.blue), sum(color.alpha)};
        color = Colors::of(total) * ones_in(kLanes == cell % 4);
    }
    Colors& group = sums[cell >> (2 - pattern.cell_shift)];
    group = group + color;
    return -sum(covered);
}

void Accumulator::add_flat(const Pattern& pattern) {
    const Float4* flats = palette.flats.data();
    const auto* slots = reinterpret_cast<const uint32_t*>(tile.owners.data());
    const auto of_four = [&](int first) {
        return (flats[slots[first]] + flats[slots[first + 1]]) +
               (flats[slots[first + 2]] + flats[slots[first + 3]]);
    };
    for (Colors& group : sums) {
        group =
            group + (pattern.cell_shift == 0
                         ? Colors::of({of_four(0), of_four(4), of_four(8), of_four(12)})
                         : Colors::of({flats[slots[0]], flats[slots[1]], flats[slots[2]], flats[slots[3]]}));
        slots += 16 >> pattern.cell_shift;
    }
}

[[gnu::flatten]] void Accumulator::add_matte(const Pattern& pattern) {
    const Shader::Matte* mattes = palette.mattes();
    const WhiteLight lights = shader_.white_light();
    const auto slots_in = [&](int cell) { return reinterpret_cast<const uint32_t*>(&tile.owners[cell]); };
    const auto light_in = [&](int cell, Float4 x, Float4 y) {
        const auto normal = [&](int lane) {
            const Shader::Matte& own = mattes[slots_in(cell)[lane]];
            return multiply_add(own.per_x, splat(x[lane]),
                                multiply_add(own.per_y, splat(y[lane]), own.normal));
        };
        return lights.on({normal(0), normal(1), normal(2), normal(3)});
    };
    const auto colors_in = [&](int cell) {
        const Float4 light = light_in(cell, pattern.x_in(cell), pattern.y_in(cell));
        const auto color = [&](int lane) {
            const Float4 own = mattes[slots_in(cell)[lane]].color, alpha = splat(own[3]);
            return kLanes == 3 ? alpha : lesser(own * light[lane], alpha);
        };
        return std::array{color(0), color(1), color(2), color(3)};
    };
    const auto pixel_in = [&](int cell) {
        const auto [a, b, c, d] = colors_in(cell);
        return (a + b) + (c + d);
    };
    // The usual tile needs only the sum of the light in each pixel.
    const auto in_one_color = [&](int cell) {
        const Float4 x = pattern.x_in(cell), y = pattern.y_in(cell), color = mattes[1].color;
        const auto light = transposed(light_in(cell, x, y), light_in(cell + 1, x + 1, y),
                                      light_in(cell + 2, x + 2, y), light_in(cell + 3, x + 3, y));
        const Int4* cells = &tile.owners[cell];
        const auto covered = transposed(cells[0] != 0, cells[1] != 0, cells[2] != 0, cells[3] != 0);
        const Float4 total = (light[0] + light[1]) + (light[2] + light[3]);
        return Colors::of(color) *
               Colors{total, total, total, -to_floats(covered[0] + covered[1] + covered[2] + covered[3])};
    };
    for (int group = 0; group < kGroups; ++group) {
        const int cell = 4 * group;
        if (pattern.cell_shift != 0) {
            if (any(tile.owners[group])) sums[group] = sums[group] + Colors::of(colors_in(group));
        } else if (any(tile.owners[cell] | tile.owners[cell + 1] | tile.owners[cell + 2] |
                       tile.owners[cell + 3])) {
            sums[group] = sums[group] + (palette.has_one_color()
                                             ? in_one_color(cell)
                                             : Colors::of({pixel_in(cell), pixel_in(cell + 1),
                                                           pixel_in(cell + 2), pixel_in(cell + 3)}));
        }
    }
}

void Accumulator::add_shaded(const Pattern& pattern) {
    queues_.resize(std::max(queues_.size(), tile.slots.size()));
    for (int group = 0; group < kGroups; ++group) {
        if (pattern.cell_shift == 0) {
            queue_group(group, pattern);
            continue;
        }
        for_each_slot(tile.owners[group], [&](int32_t slot, Int4 own) {
            queues_[slot].push_back({pattern.x_in(group), pattern.y_in(group), ones_in(own), group});
        });
    }
    std::array<Colors, Shader::kBatch> colors;
    for (int32_t slot = 1; slot < std::ssize(tile.slots); ++slot) {
        for (std::span<const Quad> rest = queues_[slot]; !rest.empty();) {
            const auto quads = rest.first(std::min(rest.size(), colors.size()));
            palette.shade(slot, quads, colors.data());
            for (size_t item = 0; item < quads.size(); ++item)
                sums[quads[item].tag] = sums[quads[item].tag] + colors[item];
            rest = rest.subspan(quads.size());
        }
        queues_[slot].clear();
    }
}

// A facet is shaded once in a pixel, amid its samples there.
void Accumulator::queue_group(int group, const Pattern& pattern) {
    const Int4* cells = &tile.owners[4 * group];
    std::array<Int4, 4> samples =
        transposed(cells[0], cells[1], cells[2], cells[3]);  // A lane is now a pixel.
    const int row = 4 * group / kTileSide;
    const Float4 left = to_floats(kLanes + 4 * group % kTileSide), top = splat(static_cast<float>(row));
    while (const int32_t slot =
               highest(greater(greater(samples[0], samples[1]), greater(samples[2], samples[3])))) {
        Float4 counts{}, x{}, y{};
        for (int sample = 0; sample < 4; ++sample) {
            const Float4 ones = ones_in(samples[sample] == slot);
            counts += ones, x += ones * pattern.x[sample], y += ones * pattern.y[sample];
            samples[sample] &= samples[sample] != slot;
        }
        const Float4 share = 1 / greater(counts, splat(1.0F));
        queues_[slot].push_back({left + x * share, top + y * share, counts, group});
    }
}

}  // namespace planecut::raster
