#include "report/report.h"

#include <cmath>
#include <map>
#include <set>

#include "base/text.h"

namespace cannery::sim {
namespace {

std::string Trace(Sites& sites, Site site) {
  std::string trace;
  for (const SourceLine& line : sites.LinesOf(site)) {
    trace += Format("%s%s:%d", trace.empty() ? "" : ", from ", line.file.c_str(), line.line);
  }
  return Format("%s at %s", sites.CallAt(site), trace.empty() ? "an unknown line" : trace.c_str());
}

}  // namespace

std::string Describe(Launch& launch, const Finding& finding) {
  std::string text = Format("[%s] %s\n  core %u: %s\n", TextOf(finding.rule).name, finding.message.c_str(),
                            finding.place.block, Trace(launch.sites, finding.place.site).c_str());
  if (finding.earlier.site != kNoSite) {
    text += Format("  earlier, core %u: %s\n", finding.earlier.block,
                   Trace(launch.sites, finding.earlier.site).c_str());
  }
  return text + "  " + finding.remedy;
}

ReportTables TablesOf(Launch& launch) {
  ReportTables tables;
  std::map<std::string, size_t> known_texts;
  const auto text = [&](const std::string& words) {
    const auto [entry, is_new] = known_texts.try_emplace(words, known_texts.size());
    if (is_new) tables.texts.append(words).push_back('\0');
    return entry->second;
  };
  const auto row = [&](int table, auto... numbers) {
    (tables.numbers[table].push_back(static_cast<int64_t>(std::rint(numbers))), ...);
  };

  std::set<Site> sites_in_use;
  for (const Finding& finding : launch.findings.all()) {
    row(CANNERY_SIM_FINDINGS, text(TextOf(finding.rule).name), text(Describe(launch, finding)),
        text(finding.remedy), finding.place.block, finding.count, finding.place.site);
    sites_in_use.insert(finding.place.site);
  }
  PipeCycles busy = {};
  uint64_t calls = 0;
  for (Site site = 0; site < launch.profile.sites.size(); ++site) {
    const auto& [count, cycles] = launch.profile.sites[site];
    calls += count;
    for (int pipe = 0; pipe < kPipeCount; ++pipe) busy[pipe] += cycles[pipe];
    if (!launch.options.profile && !launch.options.timeline) continue;
    row(CANNERY_SIM_SITES, text(launch.sites.CallAt(site)), count, cycles[kScalar], cycles[kVector],
        cycles[kMte2], cycles[kMte3]);
    sites_in_use.insert(site);
  }
  for (const Site site : sites_in_use) {
    for (const SourceLine& line : launch.sites.LinesOf(site))
      row(CANNERY_SIM_FRAMES, site, text(line.file), line.line);
  }
  row(CANNERY_SIM_TOTALS, launch.Cycles(), launch.chip.megahertz, calls, launch.code.bytes(),
      launch.profile.fetch_cycles, busy[kScalar], busy[kVector], busy[kMte2], busy[kMte3]);
  for (const double end : launch.core_ends()) row(CANNERY_SIM_CORES, end);
  for (const Profile::Event& event : launch.profile.events) {
    row(CANNERY_SIM_EVENTS, event.core, int{event.pipe}, event.site, std::floor(event.start),
        std::floor(event.end));
  }
  return tables;
}

}  // namespace cannery::sim
