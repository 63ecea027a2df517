#pragma once

#include "boxes/pairs_tiling.h"
#include "formulas/box_layout.h"

// Tiling keys must be literals.
#define NMS_ROTATED_BOXES 0
#define NMS_ROTATED_QUADS 1

namespace cannery {

constexpr uint32_t kOwnBoxes = 128;       // A core looks after at most this many boxes of a window.
constexpr uint32_t kMaxCandidates = 640;  // A round decides at most this many boxes.

// Each candidate has a mask, with a bit for each earlier candidate that would drop it. The masks are stored
// in planes. A plane holds the same 32 bytes of every mask.
constexpr uint32_t kPlaneBits = 8 * kBlockBytes;
constexpr uint32_t kPlanes = (kMaxCandidates + kPlaneBits - 1) / kPlaneBits;

constexpr uint32_t kStoredPlaneWords = kMaxCandidates * kBlockLanes;  // One plane of a round's masks in GM.

// Offsets and lengths in the workspace are in 32-bit words. It starts with the words of the
// CoreBarrier, and a status block for each core.
struct NmsRotatedTiling {
  // A stored box has its fields and its rank.
  CANNERY_HOST_DEVICE uint32_t box_words() const { return pairs.a.fields + 1; }
  BoxLayout layout;
  PairsTiling pairs;
  float threshold;
  uint32_t label_field;  // 0 if there are no labels.
  bool has_lengths;
  uint64_t images;
  uint32_t boxes;  // In each image.
  uint32_t max_kept;

  uint32_t team_cores;  // This many cores work on one image together.
  uint32_t own_boxes;
  uint32_t candidates;

  uint64_t survivors_at;   // For each core, the fields and then the ranks of its boxes.
  uint64_t teams_at;       // For each team, the masks of a round, the kept ranks and then the kept fields.
  uint64_t team_words;     // The length of that.
  uint64_t kept_capacity;  // The length of the kept ranks, and of each kept field.
};

}  // namespace cannery
