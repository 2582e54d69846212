# Consecutive ticks of the servo. The joints' arrays hold a row of joints for each tick.

float64[] time  # seconds on the DSP's clock
float64[] command
float64[] command_velocity
float64[] position
float64[] velocity
float64[] torque
float64[] gripper
uint64 lost     # ticks that are missing since the message before

# What happened meanwhile: an entry in each for every event.
float64[] event_times
string[] event_kinds
string[] event_texts
