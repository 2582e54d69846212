# How a request ended.

string REFUSED=refused          # malformed, or the arm is in no state for it; nothing changed
string BAD_INPUT=bad_input      # a malformed vector or pose; nothing changed
string BAD_MOVE=bad_move        # it cannot be planned; nothing moved
string BAD_PROGRAM=bad_program  # it cannot be read or planned; nothing moved
string STOPPED=stopped          # stopped, cancelled or replaced before its end
string FAULTED=faulted          # ended by a fault or an emergency stop

string error      # one of the above, or empty if it was done
string message    # the whole of it, for people
float64 duration  # seconds on the DSP's clock
string[] notes    # ways in which it differed from what was asked

Fault fault       # for FAULTED

# For BAD_MOVE and BAD_PROGRAM. With REFUSED, the cause may be "file" or "signal".
string cause      # "invalid", "reach", "range", "singularity", "branch" or "collision"
string reason
float64 fraction  # how far along the move it fails, from 0 to 1; NaN if at no one place
string step       # the number of the move or step, from "1"; empty if none is at fault
uint32 line       # of the program; 0 if none is at fault
