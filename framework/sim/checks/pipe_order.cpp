#include "checks/pipe_order.h"

#include <algorithm>

#include "base/text.h"

namespace cannery::sim {
namespace {

void Learn(Clock& clock, const Clock& news) {
  for (int pipe = 0; pipe < kPipeCount; ++pipe) clock[pipe] = std::max(clock[pipe], news[pipe]);
}

std::string FlagName(int from, int to, int32_t id) {
  return Format("flag %s_%s %d", kPipeNames[from], kPipeNames[to], id);
}

}  // namespace

const Clock& PipeOrder::KnownTo(Pipe pipe) {
  // The scalar unit issues every instruction, so each pipe also knows of what the scalar unit has waited for.
  // That leaves out the scalar unit's own stores, which may still be under way.
  const uint32_t scalar = pipe == kScalar ? issued_[kScalar] : known_[pipe][kScalar];
  Learn(known_[pipe], known_[kScalar]);
  known_[pipe][kScalar] = scalar;
  return known_[pipe];
}

uint32_t PipeOrder::Append(Pipe pipe, Site site) {
  const uint32_t number = ++issued_[pipe];
  if (number == INT32_MAX)
    findings_.Fail(Rule::kScalarFault, "one pipe has run 2^31 instructions, the simulator's limit");
  recent_[pipe * kRemembered + number % kRemembered] = {site, known_[pipe]};
  return number;
}

const PipeOrder::Recent* PipeOrder::Recall(Pipe pipe, uint32_t number) const {
  return issued_[pipe] - number < kRemembered ? &recent_[pipe * kRemembered + number % kRemembered] : nullptr;
}

Site PipeOrder::SiteOf(Pipe pipe, uint32_t number) const {
  const Recent* recent = Recall(pipe, number);
  return recent ? recent->site : kNoSite;
}

void PipeOrder::BarrierAll() { std::fill_n(known_, kPipeCount, issued_); }

void PipeOrder::Await(Pipe waiter, Pipe pipe, uint32_t number) {
  if (const Recent* recent = Recall(pipe, number)) Learn(known_[waiter], recent->known);
  known_[waiter][pipe] = number;
}

PipeOrder::Flag& PipeOrder::FlagOf(Pipe from, Pipe to, int32_t id) {
  if (id < 0 || id >= kEventIds) findings_.Fail(Rule::kEventId, "there is no " + FlagName(from, to, id));
  return flags_[from][to][id];
}

void PipeOrder::SetFlag(Pipe from, Pipe to, int32_t id) {
  Flag& flag = FlagOf(from, to, id);
  if (flag.sets++ != 0) {
    findings_.Report(Rule::kFlagReused,
                     FlagName(from, to, id) + " is set again before anything has waited for it",
                     {findings_.place.block, flag.site});
  }
  flag.site = findings_.place.site;
  flag.known = KnownTo(from);
  flag.known[from] = issued_[from];
}

void PipeOrder::WaitFlag(Pipe from, Pipe to, int32_t id) {
  Flag& flag = FlagOf(from, to, id);
  if (flag.sets == 0)
    findings_.Report(Rule::kDeadlock, "it waits for " + FlagName(from, to, id) + ", which is not set");
  flag.sets -= flag.sets != 0;
  Learn(known_[to], flag.known);
}

int32_t PipeOrder::NextEventId(Pipe from, Pipe to, bool reserve) {
  for (int32_t id = 0; id < kEventIds; ++id) {
    if (flags_[from][to][id].reserved) continue;
    flags_[from][to][id].reserved = reserve;
    return id;
  }
  findings_.Report(Rule::kEventId,
                   Format("all %d ids of %s_%s are taken", kEventIds, kPipeNames[from], kPipeNames[to]));
  return kEventIds - 1;  // Only a debug build of the vendor's library stops here.
}

void PipeOrder::ReleaseEventId(Pipe from, Pipe to, int32_t id) {
  Flag& flag = FlagOf(from, to, id);
  if (!flag.reserved)
    findings_.Report(Rule::kEventId, "it releases " + FlagName(from, to, id) + ", which was not allocated");
  flag.reserved = false;
}

void PipeOrder::ReleaseEventIds() {
  for (auto& from : flags_) {
    for (auto& ids : from) {
      for (Flag& flag : ids) flag.reserved = false;
    }
  }
}

// A pipe that locks a mutex again does not wait for its own earlier work.
bool PipeOrder::Lock(Pipe pipe, uint32_t id) {
  Mutex& mutex = mutexes_[id];
  if (mutex.holder != kPipeCount) {
    findings_.Report(Rule::kDeadlock, Format("mutex %u is still locked for %s", id, kPipeNames[mutex.holder]),
                     {findings_.place.block, mutex.site});
  }
  mutex.holder = pipe;
  mutex.site = findings_.place.site;
  if (mutex.last_holder != pipe) Learn(known_[pipe], mutex.known);
  return mutex.last_holder != pipe;
}

void PipeOrder::Unlock(Pipe pipe, uint32_t id) {
  Mutex& mutex = mutexes_[id];
  if (mutex.holder != pipe)
    findings_.Report(Rule::kDeadlock, Format("mutex %u is not locked for %s", id, kPipeNames[pipe]));
  mutex = {kPipeCount, pipe, kNoSite, KnownTo(pipe)};
  mutex.known[pipe] = issued_[pipe];
}

void PipeOrder::CheckNoFlagLeft() {
  for (uint32_t id = 0; id < kMutexIds; ++id) {
    if (mutexes_[id].holder == kPipeCount) continue;
    findings_.place.site = mutexes_[id].site;
    findings_.Report(Rule::kFlagLeft, Format("mutex %u is still locked when the kernel ends", id));
  }
  for (int from = 0; from < kPipeCount; ++from) {
    for (int to = 0; to < kPipeCount; ++to) {
      for (int32_t id = 0; id < kEventIds; ++id) {
        if (flags_[from][to][id].sets == 0) continue;
        findings_.place.site = flags_[from][to][id].site;
        findings_.Report(Rule::kFlagLeft, FlagName(from, to, id) + " is still set when the kernel ends");
      }
    }
  }
}

}  // namespace cannery::sim
