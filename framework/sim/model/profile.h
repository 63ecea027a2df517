// Where the cycles of a launch went.
#pragma once

#include <array>
#include <vector>

#include "base/instruction.h"

namespace cannery::sim {

using PipeCycles = std::array<double, kPipeCount>;

struct Profile {
  struct SiteTotal {
    uint64_t calls = 0;
    PipeCycles cycles = {};
  };
  struct Event {
    uint32_t core;
    Site site;
    Pipe pipe;
    double start, end;
  };

  SiteTotal& At(Site site) {
    if (site >= sites.size()) sites.resize(site + 1);
    return sites[site];
  }

  double fetch_cycles = 0;  // summed over the cores
  bool keeps_events = false;
  std::vector<SiteTotal> sites;  // summed over the cores
  std::vector<Event> events;
};

}  // namespace cannery::sim
