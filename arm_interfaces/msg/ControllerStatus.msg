# One moment of the controller, in SI units. Positions and velocities come from the encoders.

float64 time  # seconds on the DSP's clock
string state  # "disabled", "ready", "moving", "paused", "fault" or "emergency stop"
Fault fault
Activity activity
bool referenced

string[] joint_names
float64[] position
float64[] velocity
float64[] torque
float64[] command
float64[] command_velocity

float64 gripper_position
float64 gripper_velocity
float64 gripper_effort
bool[] inputs
bool[] outputs

float64 speed_override  # from 0 to 1
string loop
string hardware         # "fake", or the name of the driver
float64 payload
string jog_blocked      # what stopped the last jog short
