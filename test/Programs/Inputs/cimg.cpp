#include "../../Inputs/harness.h"

#define cimg_display 0
#include <CImg.h>

DRIVER int main() {
  for (int n = 1; n < 200; n = 3 * n + 2) {
    cimg_library::CImg<float> image(floats(n * n), n, n);
    image = image * image.get_transpose();
    image.mirror('y').cumulate('y');
    show("image", image.data(), image.size() * sizeof(float));
  }
}
