// A k-d tree over the boxes of one batch. Each leaf keeps the boxes that reach into its part of the plane, in
// whole registers, so a point is tested against one leaf only.
#pragma once

#include <optional>
#include <vector>

#include "covered_cells.h"
#include "framework/cpu/box/prepared_shapes.h"
#include "framework/cpu/common/interruption.h"
#include "op_kernel/formulas/box_shape.h"
#include "op_kernel/formulas/point_in_box.h"

namespace cannery {

template <class T>
class ContainerTree {
  using Lanes = SimdLanes<T>;
  using Value = typename Lanes::Value;
  using Integer = typename Lanes::Integer;
  using Integers = typename Lanes::Integers;
  static constexpr int kLanes = Lanes::kCount;

 public:
  using Group = Box<Value>;
  using Leaves = simd::Vector<int32_t, kLanes>;
  static constexpr int kGroupBoxes = kLanes;

  // The tree is only as deep as pays for `point_count` points. It may be a single leaf.
  ContainerTree(const T* boxes, int32_t count, const BoxLayout& layout, T margin, int64_t point_count)
      : groups_(CeilDiv(count, kLanes)) {
    PrepareGroups<T, BoxShape>(groups_.data(), boxes, count, {layout});
    std::vector<Bounds<Value>> bounds(groups_.size());
    for (size_t group = 0; group < groups_.size(); ++group) {
      MakeContainer(Lanes(), groups_[group], layout, margin);
      FootprintBounds(Lanes(), bounds[group].low, bounds[group].high, groups_[group], layout);
    }
    Level level = Root(bounds, count);
    Cover(level.members, point_count);
    const size_t most_members = kMaxCopies * level.members.size();
    while (point_count >> depth_ >= kPointsPerSplit && level.members.size() < most_members && Split(level)) {
      StopIfInterrupted();
      ++depth_;
    }
    cuts_.resize(std::max<size_t>(cuts_.size(), 2 * kLanes));
    Pack(level);
  }

  const CoveredCells<T>& cells() const { return *cells_; }

  // The leaves of a register of points.
  CANNERY_INLINE Leaves LeavesOf(const Xy<Value>& points) const {
    Integers node = Integers{} + 1;
    for (int level = 0; level < depth_; ++level) {
      const Value cut = CutsAt(node, level);
      const Value along = (reinterpret_cast<Integers>(cut) & 1) != 0 ? points.y : points.x;
      node += node - (along > cut);  // A true comparison is -1.
    }
    return __builtin_convertvector(node, Leaves) - (1 << depth_);
  }

  // A leaf has the groups from FirstGroup(leaf) up to FirstGroup(leaf + 1), and at least one.
  int32_t FirstGroup(int32_t leaf) const { return first_groups_[leaf]; }
  const Group& GroupAt(int32_t group) const { return groups_[group]; }

  // The index in the batch of the first of a group's boxes that has its bit set, or -1 if none has. Indices
  // rise within a leaf.
  CANNERY_INLINE int32_t LowestIndex(int32_t group, uint32_t bits) const {
    return indices_[int64_t{group} * (kLanes + 1) + LowestBit(bits | 1u << kLanes)];
  }

  // Whether a group is full, and its indices have no gaps.
  CANNERY_INLINE bool IsConsecutive(int32_t group) const {
    return LowestIndex(group, 1u << (kLanes - 1)) == LowestIndex(group, 1) + kLanes - 1;
  }

 private:
  // A box that a cut crosses goes to both sides. Cutting ends once there are so many copies of each.
  static constexpr size_t kMaxCopies = 6;
  static constexpr int64_t kPointsPerSplit = 1024;

  struct Member {
    T low[2], high[2];
    int32_t index;
  };

  // The nodes of one depth. Node i has the members from starts[i] up to starts[i + 1].
  struct Level {
    std::vector<Member> members;
    std::vector<size_t> starts;
  };

  // The first nodes fit two registers, and permuting those is several times faster than a gather.
  CANNERY_INLINE Value CutsAt(Integers nodes, [[maybe_unused]] int level) const {
#ifndef __clang__  // It has no permutation by indices that are known only at run time.
    if (1 << level <= kLanes) {
      return __builtin_shuffle(Lanes::Load(cuts_.data()), Lanes::Load(cuts_.data() + kLanes), nodes);
    }
#endif
    return simd::Gather(cuts_.data(), __builtin_convertvector(nodes, Leaves));
  }

  void Cover(const std::vector<Member>& members, int64_t point_count) {
    Bounds<T> area = BoundsTree<T>::Nowhere();
    for (const auto& [low, high, index] : members) {
      area = {{std::min(area.low.x, low[0]), std::min(area.low.y, low[1])},
              {std::max(area.high.x, high[0]), std::max(area.high.y, high[1])}};
    }
    cells_.emplace(area, point_count);
    for (const auto& [low, high, index] : members) cells_->Cover({{low[0], low[1]}, {high[0], high[1]}});
  }

  // Leaves out the boxes that can hold nothing.
  static Level Root(const std::vector<Bounds<Value>>& bounds, int32_t count) {
    Level root;
    root.members.reserve(count);
    for (int32_t index = 0; index < count; ++index) {
      const auto& [low, high] = bounds[index / kLanes];
      const int lane = index % kLanes;
      if (!(low.x[lane] <= high.x[lane] && low.y[lane] <= high.y[lane])) continue;
      root.members.push_back({{low.x[lane], low.y[lane]}, {high.x[lane], high.y[lane]}, index});
    }
    root.starts = {0, root.members.size()};
    return root;
  }

  // The lowest bit of a cut names its axis, so that one gather fetches both.
  static T WithAxis(T cut, int axis) {
    Integer bits;
    std::memcpy(&bits, &cut, sizeof bits);
    bits = (bits & ~Integer{1}) | axis;
    std::memcpy(&cut, &bits, sizeof bits);
    return cut;
  }

  // Finds the better of the median cuts along x and y. Returns false if neither parts the members well.
  static bool FindCut(const Member* members, size_t count, T& best_cut, int& best_axis) {
    constexpr size_t kSamples = 63;
    size_t fewest = count - count / 8;
    bool found = false;
    for (int axis = 0; axis < 2; ++axis) {
      T centres[kSamples];
      const size_t samples = std::min(count, kSamples);
      for (size_t k = 0; k < samples; ++k) {
        const Member& member = members[k * count / samples];
        centres[k] = Clamped(member.low[axis]) + Clamped(member.high[axis]);
      }
      std::nth_element(centres, centres + samples / 2, centres + samples);
      const T cut = WithAxis(centres[samples / 2] / 2, axis);
      size_t below = 0, above = 0;
      for (const Member* member = members; member < members + count; ++member) {
        below += member->low[axis] <= cut;
        above += member->high[axis] > cut;
      }
      if (std::max(below, above) >= fewest) continue;
      fewest = std::max(below, above);
      best_cut = cut;
      best_axis = axis;
      found = true;
    }
    return found;
  }

  // Two such values have a finite sum.
  static T Clamped(T bound) { return std::clamp(bound, -kPlaneEdge<T> / 2, kPlaneEdge<T> / 2); }

  // Replaces each node by two. Returns false, and changes nothing, if no node is worth a cut.
  bool Split(Level& level) {
    Level next = {{}, {0}};
    next.members.reserve(level.members.size() * 3 / 2);
    std::vector<T> cuts;
    bool any_cut = false;
    for (size_t node = 0; node + 1 < level.starts.size(); ++node) {
      const Member* first = level.members.data() + level.starts[node];
      const Member* end = level.members.data() + level.starts[node + 1];
      T cut = std::numeric_limits<T>::infinity();  // No point is above it, and its lowest bit is 0.
      int axis = 0;
      any_cut |= end - first > kLanes && FindCut(first, end - first, cut, axis);
      cuts.push_back(cut);
      const auto is_below = [=](const Member& member) { return member.low[axis] <= cut; };
      const auto is_above = [=](const Member& member) { return member.high[axis] > cut; };
      std::copy_if(first, end, std::back_inserter(next.members), is_below);
      next.starts.push_back(next.members.size());
      std::copy_if(first, end, std::back_inserter(next.members), is_above);
      next.starts.push_back(next.members.size());
    }
    if (!any_cut) return false;
    cuts_.insert(cuts_.end(), cuts.begin(), cuts.end());
    level = std::move(next);
    return true;
  }

  // Replaces the groups of the batch by those of the leaves. Spare lanes are NaN, and so hold nothing.
  void Pack(const Level& leaves) {
    constexpr int kFields = sizeof(Group) / sizeof(Value);
    first_groups_ = {0};
    for (size_t leaf = 0; leaf + 1 < leaves.starts.size(); ++leaf) {
      const int32_t members = leaves.starts[leaf + 1] - leaves.starts[leaf];
      first_groups_.push_back(first_groups_.back() + std::max(1, CeilDiv(members, kLanes)));
    }
    Group nothing = {};
    nothing.half.x = Lanes::Broadcast(std::numeric_limits<T>::quiet_NaN());
    std::vector<Group> packed(first_groups_.back(), nothing);
    indices_.assign(packed.size() * (kLanes + 1), -1);
    for (size_t leaf = 0; leaf + 1 < leaves.starts.size(); ++leaf) {
      for (size_t k = 0; k < leaves.starts[leaf + 1] - leaves.starts[leaf]; ++k) {
        const int32_t index = leaves.members[leaves.starts[leaf] + k].index;
        const size_t group = first_groups_[leaf] + k / kLanes;
        const T* from = reinterpret_cast<const T*>(&groups_[index / kLanes]) + index % kLanes;
        T* to = reinterpret_cast<T*>(&packed[group]) + k % kLanes;
        for (int field = 0; field < kFields; ++field) to[field * kLanes] = from[field * kLanes];
        indices_[group * (kLanes + 1) + k % kLanes] = index;
      }
    }
    groups_ = std::move(packed);
  }

  std::optional<CoveredCells<T>> cells_;
  std::vector<Group> groups_;
  std::vector<int32_t> indices_;  // Each group's indices, followed by -1.
  std::vector<int32_t> first_groups_;
  std::vector<T> cuts_ = {0};  // The root is node 1, and node n has the children 2n and 2n + 1.
  int depth_ = 0;
};

}  // namespace cannery
