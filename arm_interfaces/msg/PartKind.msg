# What parts of one kind have in common.

string name
Shape shape
float64 mass
