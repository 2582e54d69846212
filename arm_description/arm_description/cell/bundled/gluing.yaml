# A nozzle lays a bead of glue round a housing that is clamped on a table.
format: 1
units: {length: mm, angle: deg}
arm: industrial6
tools:
  nozzle: {xyz: [0, 0, 120], mass: 0.6, shapes: [{cylinder: [18, 80], xyz: [0, 0, 40]}, {cylinder: [3, 40], xyz: [0, 0, 100]}]}
frames:
  fixture: {origin: [450, -80, 140], x: [450, 20, 140], y: [350, -80, 140]}   # a corner of the housing's top
obstacles:
  table: {box: [300, 400, 100], xyz: [390, 0, 50]}
  housing: {box: [160, 100, 40], frame: fixture, xyz: [80, 50, -20]}
signals:
  glue: {output: 0}
