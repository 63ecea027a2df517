"""The parts of `cannery demo`. Boxes here are float32 xywhr, in radians, clockwise."""
