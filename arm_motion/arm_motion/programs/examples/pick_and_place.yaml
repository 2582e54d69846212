# Pick a part up, carry it over a fence and put it down.
format: 1
arm: industrial6
units: {length: mm, angle: deg}
tool: tcp                          # between the gripper's fingers
obstacles:
  table: {box: [400, 700, 20], xyz: [480, 0, 110]}
  fence: {box: [240, 20, 100], xyz: [480, 0, 170]}
points:
  above_left:  {xyz: [420, 180, 300], rpy: [180, 0, 0]}
  left:        {xyz: [420, 180, 170], rpy: [180, 0, 0]}
  above_right: {xyz: [420, -180, 300], rpy: [180, 0, 0]}
  right:       {xyz: [420, -180, 170], rpy: [180, 0, 0]}
steps:
  - gripper: open
  - move_joint: {to: above_left, speed: 50, blend: 30}
  - move_line: {to: left, speed: 150}
  - gripper: close
  - payload: 1
  # Blends round the corners, so the arm does not stop on its way over the fence.
  - move_line: {to: above_left, speed: 250, blend: 40}
  - move_line: {to: above_right, speed: 250, blend: 40}
  - move_line: {to: right, speed: 150}
  - gripper: open
  - payload: 0
  - move_line: {to: above_right, speed: 250, blend: 30}
  - move_joint: {to: home, speed: 50}
