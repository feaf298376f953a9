#include "../../Inputs/harness.h"

#ifdef DOUBLE
#define REAL double
#define ARRAY doubles
#else
#define REAL float
#define ARRAY floats
#endif
