#include "../../Inputs/harness.h"

#define STB_IMAGE_RESIZE_IMPLEMENTATION
#include <stb/stb_image_resize.h>

DRIVER int main(void) {
  for (int channels = 1; channels < 6; channels++)
    for (int size = 23; size < 200; size *= 4) {
      int in = 61 * 47 * channels, out = size * size * channels;
      TRY(stbir_resize_uint8(bytes(in), 61, 47, 0, bytes(out), size, size, 0,
                             channels));
      TRY(stbir_resize_float(floats(in), 61, 47, 0, floats(out), size, size, 0,
                             channels));
    }
}
