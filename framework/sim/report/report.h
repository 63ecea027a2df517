// What a launch has to say, for people and as the tables of cannery_sim_report.
#pragma once

#include <string>
#include <vector>

#include "machine/launch.h"

namespace cannery::sim {

std::string Describe(Launch& launch, const Finding& finding);

struct ReportTables {
  std::string texts;
  std::vector<int64_t> numbers[CANNERY_SIM_TABLES];  // all but that of the texts
};

ReportTables TablesOf(Launch& launch);

}  // namespace cannery::sim
