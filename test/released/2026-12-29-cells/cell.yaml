format: 1
units: {length: mm, angle: deg}
arm: industrial6
mount: {xyz: [0, 0, 0], rpy: [0, 0, 0]}
tools:
  cup: {xyz: [0, 0, 140], mass: 0.3, grips: vacuum, shapes: [{cylinder: [15, 140], xyz: [0, 0, 70]}]}
frames:
  pallet: {xyz: [350, -350, 0]}
  fixture: {frame: pallet, origin: [0, 0, 0], x: [100, 0, 0], y: [0, 100, 0]}
obstacles:
  post: {cylinder: [40, 600], xyz: [0, 500, 300]}
parts:
  carton: {box: [80, 60, 50], mass: 0.8}
conveyors:
  infeed: {from: [400, 700, 100], to: [400, 300, 100], speed: 100, feeds: carton, every: 4}
signals:
  vacuum: {output: 0}
  open_door: {output: 1}
  part_present: {input: 0, sensor: {xyz: [400, 262, 125], radius: 10}}
  door_is_open: {input: 1, follows: open_door, after: 1.5}
