# A bead of glue round a housing's rim and its two bores, from a drawing.
format: 1
cell: gluing
units: {length: mm, angle: deg}
tool: nozzle
steps:
  - follow: {drawing: bead.svg, frame: fixture, offset: [0, 0, 2], speed: 50, lift: 15, output: glue}
  - move_joint: {to: home, speed: 50}
