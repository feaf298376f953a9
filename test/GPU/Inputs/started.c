// Stands for earlier work that has paid for starting the driver.
#include "../../../lib/Runtime/GPU/Interface.h"

__attribute__((constructor)) static void pay(void) { polyloom_gpu_ready(1); }
