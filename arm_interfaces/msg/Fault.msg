# A latched fault.

string code     # such as "following_error"; empty if there is no fault
string joint    # empty if it is no one joint's
float64 value   # in SI units
float64 limit
string message  # for people, in degrees and millimetres
string remedy
