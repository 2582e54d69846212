# Blocks come in on a belt, and the arm's own fingers carry them over a fence to a tray.
format: 1
units: {length: mm, angle: deg}
arm: industrial6
frames:
  tray: {xyz: [400, -260, 100]}    # the middle of its top
obstacles:
  stand: {box: [200, 140, 100], frame: tray, xyz: [0, 0, -50]}
  fence: {box: [260, 10, 170], xyz: [430, -110, 85]}
  belt_stand: {box: [320, 40, 80], xyz: [560, 260, 40]}
parts:
  block: {box: [40, 40, 40], mass: 0.3}
conveyors:
  infeed: {from: [720, 260, 100], to: [400, 260, 100], speed: 200, feeds: block, every: 3, gap: 30, count: 3}
signals:
  block_ready: {input: 0, sensor: {xyz: [378, 260, 120], radius: 3}}
  holding: {input: 1, holds: gripper}
