format: 1
tool: cup
variables: {count: 0}
points:
  pick: {xyz: [400, 300, 150], rpy: [180, 0, 180]}
patterns:
  stack: {frame: pallet, grid: [2, 1, 1], pitch: [90, 70, 50], xyz: [0, 0, 50], rpy: [180, 0, 180]}
routines:
  visit:
    takes: [place, suck]
    steps:
      - move_free: {to: place, offset: [0, 0, 80], blend: 20}
      - move_line: {to: place, speed: 100}
      - set_output: {signal: vacuum, value: suck}
      - move_line: {to: place, offset: [0, 0, 80]}
steps:
  - for_each:
      name: slot
      in: stack
      steps:
        - wait_input: {signal: part_present, timeout: 10, on_timeout: [leave: loop]}
        - call: {routine: visit, with: {place: pick, suck: on}}
        - if: {when: not holding, then: [fail: "carton {count + 1} was missed"]}
        - call: {routine: visit, with: {place: slot, suck: off}}
        - set: {count: count + 1}
  - message: "{count} cartons are stacked"
