# Take a block off the belt, and carry it over the fence to the tray.
format: 1
arm: industrial6
units: {length: mm, angle: deg}
tool: tcp                          # between the gripper's fingers
points:
  above: {xyz: [400, 260, 250], rpy: [180, 0, 0]}
  pick: {xyz: [400, 260, 122], rpy: [180, 0, 0]}
  over: {xyz: [400, -260, 250], rpy: [180, 0, 0]}
  slot: {xyz: [400, -260, 122], rpy: [180, 0, 0]}
steps:
  - gripper: open
  - move_joint: {to: above, speed: 50}
  - wait_input: {number: 0, timeout: 10}
  - move_line: {to: pick, speed: 250}
  - gripper: close
  - move_line: {to: above, speed: 250, blend: 40}
  - move_line: {to: over, speed: 450, blend: 40}
  - move_line: {to: slot, speed: 250}
  - gripper: open
  - move_line: {to: over, speed: 250}
  - move_joint: {to: home, speed: 50}
