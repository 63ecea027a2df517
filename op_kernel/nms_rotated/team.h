// The cores that work on one image together, and what they tell each other through the workspace.
#pragma once

#include "../common/copy.h"
#include "scratch.h"

namespace cannery {

// A round has two barriers, in ShareStatus and then in Sync. An image's first round has only the second.
// SyncAll waits for every core of the launch, so all teams of several cores run their rounds in step.
class Team {
  using HardEvent = AscendC::HardEvent;

 public:
  struct Status {
    uint32_t survivors;
    bool may_overlap;
  };

  __aicore__ inline Team(const NmsRotatedTiling& tiling, const NmsScratch& scratch, GM_ADDR workspace)
      : tiling_(tiling),
        scratch_(scratch),
        workspace_(GlobalAt<float>(workspace)),
        barrier_(workspace, scratch.barrier_flags),
        core_(AscendC::GetBlockIdx()),
        number_(core_ / tiling.team_cores),
        member_(core_ - number_ * tiling.team_cores) {
    ordered::Duplicate(scratch.own_status, 0, kBlockLanes);
    WaitFor<HardEvent::V_S>();  // for the zeros
  }

  __aicore__ inline uint32_t number() const { return number_; }
  __aicore__ inline uint32_t teams() const { return AscendC::GetBlockNum() / cores(); }
  __aicore__ inline uint32_t cores() const { return tiling_.team_cores; }
  __aicore__ inline uint32_t member() const { return member_; }
  // The leader stores the team's results.
  __aicore__ inline bool leads() const { return member_ == 0; }

  // A member's surviving boxes: kOwnBoxes words for each field, and then as many for the ranks.
  __aicore__ inline AscendC::GlobalTensor<float> Survivors(uint32_t member) const {
    const uint32_t core = core_ - member_ + member;
    return workspace_[tiling_.survivors_at + core * tiling_.box_words() * kOwnBoxes];
  }
  __aicore__ inline AscendC::GlobalTensor<float> Masks(uint32_t plane) const {
    return workspace_[tiling_.teams_at + number_ * tiling_.team_words + plane * kStoredPlaneWords];
  }
  __aicore__ inline AscendC::GlobalTensor<float> KeptRanks() const { return Masks(kPlanes); }
  __aicore__ inline AscendC::GlobalTensor<float> KeptFields() const {
    return KeptRanks()[tiling_.kept_capacity];
  }

  // Tells the others about the survivors that this core has stored, and learns about theirs.
  __aicore__ inline void ShareStatus(Status status) const {
    Exchange(static_cast<int32_t>(2 * status.survivors + status.may_overlap), core_ - member_, cores());
  }
  __aicore__ inline Status StatusOf(uint32_t member) const {
    const uint32_t word = WordOf(member);
    return {word / 2, word % 2 != 0};
  }

  // Waits until the stores of all members have reached the workspace.
  __aicore__ inline void Sync() const {
    if (cores() > 1) return barrier_.Wait();  // for every core's stores
    AscendC::PipeBarrier<PIPE_ALL>();         // for this core's stores
  }

  // Takes part in the barriers of the other teams, which would otherwise hang, until all teams have finished.
  __aicore__ inline void Finish() const {
    const uint32_t all_cores = AscendC::GetBlockNum();
    if (cores() == 1 || cores() == all_cores) return;
    for (;;) {
      Exchange(kFinished, 0, all_cores);
      uint32_t leader = 0;
      while (leader < all_cores && WordOf(leader) == kFinished) leader += cores();
      if (leader == all_cores) return;
      Sync();  // for the other teams, at the second barrier of their round
    }
  }

 private:
  static constexpr int32_t kFinished = -1;

  __aicore__ inline int32_t WordOf(uint32_t place) const {
    return scratch_.statuses.GetValue(place * kBlockLanes);
  }

  __aicore__ inline void Exchange(int32_t status, uint32_t first_core, uint32_t count) const {
    const Tile<float> statuses = As<float>(scratch_.statuses);
    scratch_.own_status.SetValue(0, status);
    WaitFor<HardEvent::S_MTE3>();  // for the scalar unit to write the status
    CopyOut(workspace_[kBarrierWords + core_ * kBlockLanes], As<float>(scratch_.own_status), kBlockLanes);
    Sync();  // for every core's status to reach the workspace
    CopyIn(statuses, workspace_[kBarrierWords + first_core * kBlockLanes], count * kBlockLanes);
    WaitFor<HardEvent::MTE2_S>();  // for the statuses to arrive
  }

  const NmsRotatedTiling& tiling_;
  const NmsScratch& scratch_;
  const AscendC::GlobalTensor<float> workspace_;
  const CoreBarrier barrier_;
  const uint32_t core_;
  const uint32_t number_;
  const uint32_t member_;
};

}  // namespace cannery
