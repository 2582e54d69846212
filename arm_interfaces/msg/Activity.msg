# What owns the arm's motion.

string source     # "move", "program", "trajectory" or "jog"; empty if nothing does
string name       # of a program
string step       # the number of the step or move that is under way, from "1"
uint32 cycle      # which pass through a program this is, from 1
float64 progress  # of this pass, from 0 to 1
