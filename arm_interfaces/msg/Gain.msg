# One gain of a position loop, in SI units.

string name
uint32 rows       # of a table; 0 for a vector
float64[] values  # row by row. In a request, one value stands for every joint.
