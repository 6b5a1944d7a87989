// Sheets: facets that continue one another in the world, with no fold between them on the screen.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "visibility/screen_mesh.hpp"

namespace planecut {

// For each of these facets, the place among them of one that stands for its sheet.
std::vector<int32_t> sheets_of(Job& job, const ScreenMesh& mesh, std::span<const int32_t> facets);

}  // namespace planecut
