# Cartons come in on a belt, and a vacuum cup stacks them on a pallet.
format: 1
units: {length: mm, angle: deg}
arm: industrial6
tools:
  cup: {xyz: [0, 0, 140], mass: 0.3, grips: vacuum, shapes: [{cylinder: [15, 140], xyz: [0, 0, 70]}]}
frames:
  pallet: {xyz: [260, -330, 60]}   # the top of its deck, under the first carton
obstacles:
  deck: {box: [300, 180, 60], frame: pallet, xyz: [90, 35, -30]}
  belt_stand: {box: [80, 440, 80], xyz: [400, 500, 40]}
parts:
  carton: {box: [80, 60, 50], mass: 0.8}
conveyors:
  infeed: {from: [400, 700, 100], to: [400, 300, 100], speed: 200, feeds: carton, every: 2, gap: 20}
signals:
  vacuum: {output: 0}
  part_present: {input: 0, sensor: {xyz: [400, 262, 125], radius: 10}}
  sucked_on: {input: 1, holds: cup}
