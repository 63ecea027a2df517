// Select with a mask of bytes, and DropOut.
#include "calls/rows.h"

namespace cannery::sim {

void SelectByMask(const MatrixCall& call, const MaskedChoice& choice) {
  const Expansion steps(call.name);
  CheckPitch(steps.core, call);
  const Matrix shape = call.shape;
  const uint32_t lanes_an_element = choice.mask_is_bits ? 8 : 1,
                 mask_columns = CeilDiv(shape.columns, lanes_an_element);
  steps.core.CheckRange("maskLastAxis", choice.mask_pitch, mask_columns, UINT32_MAX);
  const View mask(choice.mask, choice.mask_pitch),
      sources[] = {{choice.where_clear, shape.pitch}, {choice.where_set, shape.pitch}};
  Chain chain(steps.core, shape);
  if (!choice.mask_is_bits) chain.Append({{Op::kCast}, {Op::kCompare}}, sizeof(uint16_t));
  chain.Append({{Op::kDuplicate}, {Op::kSelect}}, BytesOf(call.dst.type))
      .Reads(mask, {shape.rows, mask_columns})
      .Reads(sources[0])
      .Reads(sources[1]);
  chain.Fill({call.dst, shape.pitch}, [&](uint32_t row, uint32_t column) {
    const Element flag = chain.Get(mask, row, column / lanes_an_element);
    const Element chosen =
        chain.Get(sources[choice.mask_is_bits ? flag.bits >> column % 8 & 1 : flag.bits != 0], row, column);
    return Element{chosen.bits, chosen.undefined || flag.undefined};
  });
  if (choice.factor == 1) return;
  Chain(steps.core, shape)
      .Append({{Op::kMuls}}, BytesOf(call.dst.type))
      .Map({call.dst, shape.pitch}, {{call.dst, shape.pitch}, ImmediateOf(call.dst.type, choice.factor)},
           [](Number a, Number b, Number) { return a * b; });
}

}  // namespace cannery::sim
