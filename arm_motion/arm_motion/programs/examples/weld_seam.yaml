# Weld round the end of a plate at an even speed. Output 0 switches the torch.
format: 1
arm: industrial6
units: {length: mm, angle: deg}
tool: {xyz: [0, 0, 130]}           # the tip of the wire, from tool0
frame: {xyz: [380, 0, 150]}        # the plate: move it here, and the whole seam follows
obstacles:
  plate: {box: [220, 240, 10], xyz: [50, 0, -10]}
points:
  clear:   {xyz: [0, -60, 60], rpy: [180, 0, 180]}
  start:   {xyz: [0, -60, 0]}
  bend_in: {xyz: [60, -60, 0]}
  nose:    {xyz: [120, 0, 0]}
  bend_out: {xyz: [60, 60, 0]}
  finish:  {xyz: [0, 60, 0]}
steps:
  - move_joint: {to: clear, speed: 40}
  - move_line: {to: start, speed: 80}
  - set_output: {number: 0, value: on}
  - wait: 0.3                      # for the arc to strike
  - move_line: {to: bend_in, speed: 40, blend: 5}
  - move_arc: {via: nose, to: bend_out, speed: 40, blend: 5}
  - move_line: {to: finish, speed: 40}
  - set_output: {number: 0, value: off}
  - move_line: {to: {xyz: [0, 0, -60]}, relative: tool, speed: 150}   # back along the torch
  - move_joint: {to: home, speed: 40}
