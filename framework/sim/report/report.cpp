#include "report/report.h"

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

template <typename Items, typename Show>
std::string List(const Items& items, Show show) {
  std::string list = "[";
  for (const auto& item : items) list.append(list.size() > 1 ? "," : "").append(show(item));
  return list + "]";
}

template <typename Numbers>
std::string NumberList(const Numbers& numbers) {
  return List(numbers, [](double number) { return Format("%.0f", number); });
}

std::string StackJson(Sites& sites, Site site) {
  return List(sites.LinesOf(site),
              [](const SourceLine& line) { return Format("[%s,%d]", Quoted(line.file).c_str(), line.line); });
}

}  // namespace

std::string Describe(Launch& launch, const Finding& finding) {
  const RuleText rule = TextOf(finding.rule);
  std::string text = Format("[%s] %s\n  core %u: %s\n", rule.name, finding.message.c_str(),
                            finding.place.block, Trace(launch.sites, finding.place.site).c_str());
  if (finding.earlier.site != kNoSite) {
    text += Format("  earlier, core %u: %s\n", finding.earlier.block,
                   Trace(launch.sites, finding.earlier.site).c_str());
  }
  return text + "  " + rule.remedy;
}

std::string ToJson(Launch& launch) {
  Sites& sites = launch.sites;
  const auto finding_json = [&](const Finding& finding) {
    const RuleText rule = TextOf(finding.rule);
    return Format(R"({"rule":"%s","text":%s,"remedy":%s,"core":%u,"count":%lu,"stack":%s})", rule.name,
                  Quoted(Describe(launch, finding)).c_str(), Quoted(rule.remedy).c_str(), finding.place.block,
                  finding.count, StackJson(sites, finding.place.site).c_str());
  };
  const auto site_json = [&](const Profile::SiteTotal& total) {
    const Site site = &total - launch.profile.sites.data();
    return Format(R"({"call":"%s","count":%lu,"cycles":%s,"stack":%s})", sites.CallAt(site), total.calls,
                  NumberList(total.cycles).c_str(), StackJson(sites, site).c_str());
  };
  const auto event_json = [](const Profile::Event& event) {
    return Format("[%u,%d,%u,%ld,%ld]", event.core, event.pipe, event.site, static_cast<int64_t>(event.start),
                  static_cast<int64_t>(event.end));
  };

  PipeCycles busy = {};
  uint64_t calls = 0;
  for (const Profile::SiteTotal& total : launch.profile.sites) {
    calls += total.calls;
    for (int pipe = 0; pipe < kPipeCount; ++pipe) busy[pipe] += total.cycles[pipe];
  }
  const bool by_line = launch.options.profile || launch.options.timeline;
  return Format(R"({"cycles":%.0f,"megahertz":%u,"calls":%lu,"busy":%s,"core_cycles":%s)", launch.Cycles(),
                launch.chip.megahertz, calls, NumberList(busy).c_str(),
                NumberList(launch.core_ends()).c_str()) +
         R"(,"findings":)" + List(launch.findings.all(), finding_json) + R"(,"sites":)" +
         (by_line ? List(launch.profile.sites, site_json) : "[]") + R"(,"events":)" +
         List(launch.profile.events, event_json) + "}";
}

}  // namespace cannery::sim
