# Take three blocks off the belt, and carry each over the fence to its place on the tray.
format: 1
arm: industrial6
cell: demo
units: {length: mm, angle: deg}
tool: tcp                          # between the gripper's fingers
points:
  belt: {xyz: [400, 260, 122], rpy: [180, 0, 0]}
variables: {placed: 0}
patterns:
  row: {frame: tray, grid: [3, 1, 1], pitch: [60, 0, 0], xyz: [-60, 0, 22], rpy: [180, 0, 0]}
steps:
  - gripper: open
  - for_each:
      name: slot
      in: row
      steps:
        - move_free: {to: belt, offset: [0, 0, 80], speed: 60}
        - wait_input: {signal: block_ready, timeout: 10}
        - move_line: {to: belt, speed: 250}
        - gripper: close
        - move_line: {to: belt, offset: [0, 0, 80], speed: 250}
        # It finds its own way over the fence, and keeps the block level.
        - move_free: {to: slot, offset: [0, 0, 60], speed: 60, clearance: 15, upright: 5}
        - move_line: {to: slot, speed: 250}
        - gripper: open
        - move_line: {to: slot, offset: [0, 0, 60], speed: 250}
        - set: {placed: placed + 1}
  - move_free: {to: home, speed: 60}
  - message: "{placed} blocks are on the tray. Reset the cell to go again."
