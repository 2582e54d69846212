# One move, in SI units. A number left at 0 and a text left empty take their defaults.

string kind            # "joint", "via", "free", "line", "arc", "circle" or "spline"
Target[] targets       # one for joint, free, line; via and end for arc; none for circle; else any
float64 speed          # a share of the limits for joint, via, free; else the tool's, in m/s
float64 duration       # in place of a speed
float64 acceleration   # a share of the limits
float64 angular_speed  # the fastest that the tool may turn
float64 blend          # the radius of the corner into the next move
string profile         # for joint and via
string relative        # "frame" or "tool": targets are displacements along those axes

# Each is a link, or else the offset from the tip or the base.
string tool
geometry_msgs/Pose tool_offset
string frame
geometry_msgs/Pose frame_offset

# For circle:
geometry_msgs/Point centre
geometry_msgs/Vector3 axis
float64 angle
bool turn_tool
