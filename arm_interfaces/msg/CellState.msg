# One moment of the controller's cell. The parts are in flat arrays, as there may be thousands.

uint64 number          # changes whenever anything here does
uint64 revision        # of the Cell that it goes with

PartKind[] kinds
string[] part_names
uint32[] part_kinds    # for each part, an index into kinds
float64[] part_poses   # for each part, its centre in the URDF's root: x y z qx qy qz qw
HeldPart[] held
string[] moving        # the parts that a conveyor is carrying; checks see the lanes in their place

string[] signal_names
bool[] signal_values
string[] forced        # the inputs that were set by hand
Body[] lanes           # the stretches of conveyor that moving parts are about to fill
