double blend(double x, double y) { return x + y / 3; }
