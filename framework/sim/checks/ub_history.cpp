#include "checks/ub_history.h"

#include <algorithm>

#include "base/chip.h"

namespace cannery::sim {

void UbHistory::Marks::Search(const std::vector<Span>& spans, uint32_t known, Dependency kind,
                              Dependency& found) const {
  for (const Span span : spans) {
    const int32_t threshold = std::max(known, found.number);
    if (latest <= static_cast<uint32_t>(threshold)) return;
    const size_t begin = span.begin / kBlockBytes,
                 end = std::min<size_t>(CeilDiv(span.end, kBlockBytes), by_block.size());
    int32_t later = 0;
    for (size_t block = begin; block < end; ++block) later |= threshold - by_block[block];
    if (later >= 0) continue;
    const auto last = std::max_element(by_block.begin() + begin, by_block.begin() + end);
    found = kind;
    found.number = *last;
    found.address = (last - by_block.begin()) * kBlockBytes;
  }
}

void UbHistory::Marks::Set(const std::vector<Span>& spans, uint32_t number) {
  for (const Span span : spans) {
    const size_t end = CeilDiv(span.end, kBlockBytes);
    if (end > by_block.size()) by_block.resize(end);
    std::fill(by_block.begin() + span.begin / kBlockBytes, by_block.begin() + end, number);
    latest = number;
  }
}

void UbHistory::FindDependencies(const Instruction& instruction, const Clock& known,
                                 Dependencies& found) const {
  for (int pipe = 0; pipe < kPipeCount; ++pipe) {
    writes_[pipe].Search(instruction.reads, known[pipe], {0, true, false}, found[pipe]);
    writes_[pipe].Search(instruction.writes, known[pipe], {0, true, true}, found[pipe]);
    reads_[pipe].Search(instruction.writes, known[pipe], {0, false, true}, found[pipe]);
  }
}

void UbHistory::Record(const Instruction& instruction, uint32_t number) {
  reads_[instruction.pipe].Set(instruction.reads, number);
  writes_[instruction.pipe].Set(instruction.writes, number);
}

}  // namespace cannery::sim
