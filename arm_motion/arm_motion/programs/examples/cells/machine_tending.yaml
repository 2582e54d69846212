# Load each blank into the machine, run it, and put the part on the belt. There are no via points.
format: 1
cell: machine_tending
units: {length: mm, angle: deg}
tool: tcp
points:
  chuck: {frame: machine, xyz: [0, 0, 35], rpy: [180, 0, 180]}
  belt: {xyz: [250, -380, 95], rpy: [180, 0, 180]}
patterns:
  blanks: {frame: tray, grid: [3, 1, 1], pitch: [70, 0, 0], xyz: [0, 0, 35], rpy: [180, 0, 180]}
routines:
  visit:
    takes: [place, grip]
    steps:
      - move_free: {to: place, offset: [0, 0, 70], blend: 20}
      - move_line: {to: place, speed: 150}
      - if: {when: grip, then: [gripper: close], else: [gripper: open]}
      - if: {when: grip and not holding, then: [fail: there is no part here]}
      - move_line: {to: place, offset: [0, 0, 70]}
  door:
    takes: [open]
    steps:
      - set_output: {signal: open_door, value: open}
      - wait_input: {signal: door_is_open, value: open, timeout: 5}
steps:
  - call: {routine: door, with: {open: on}}
  - for_each:
      name: blank
      in: blanks
      steps:
        - call: {routine: visit, with: {place: blank, grip: on}}
        - call: {routine: visit, with: {place: chuck, grip: off}}
        - move_free: {to: blank, offset: [0, 0, 150]}
        - call: {routine: door, with: {open: off}}
        - set_output: {signal: start_cycle, value: on}
        - wait_input: {signal: cycle_done, timeout: 60}
        - set_output: {signal: start_cycle, value: off}
        - call: {routine: door, with: {open: on}}
        - call: {routine: visit, with: {place: chuck, grip: on}}
        - call: {routine: visit, with: {place: belt, grip: off}}
  - move_free: {to: home}
