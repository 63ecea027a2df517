#include "counting.h"

uint32_t ElementCount(const gert::TilingContext* context, size_t input) {
  return context->GetInputShape(input)->GetStorageShape().GetShapeSize();
}
