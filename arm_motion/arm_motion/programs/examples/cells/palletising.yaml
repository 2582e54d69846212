# Stack twelve cartons from the belt, in two layers of six.
format: 1
cell: palletising
units: {length: mm, angle: deg}
tool: cup
variables: {layers: 2, count: 0}
points:
  pick: {xyz: [400, 300, 150], rpy: [180, 0, 180]}
patterns:                          # where the cup is, on top of each carton
  stack: {frame: pallet, grid: [3, 2, layers], pitch: [90, 70, 50], xyz: [0, 0, 50], rpy: [180, 0, 180]}
routines:
  fetch:
    steps:
      - move_free: {to: pick, offset: [0, 0, 40]}
      - wait_input: {signal: part_present, timeout: 10}
      - move_line: {to: pick, speed: 150}
      - set_output: {signal: vacuum, value: on}
      - wait_input: {signal: sucked_on, timeout: 1}
      - move_line: {to: pick, offset: [0, 0, 80], blend: 20}
  put:
    takes: [place]
    steps:
      - move_free: {to: place, offset: [0, 0, 80], blend: 20}
      - move_line: {to: place, speed: 150}
      - set_output: {signal: vacuum, value: off}
      - move_line: {to: place, offset: [0, 0, 40], blend: 15}
steps:
  - for_each:
      name: slot
      in: stack
      steps:
        - call: {routine: fetch}
        - call: {routine: put, with: {place: slot}}
        - set: {count: count + 1}
  - move_free: {to: home}
  - message: "{count} cartons are stacked"
