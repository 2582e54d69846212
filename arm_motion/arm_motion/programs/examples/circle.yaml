# Draw a circle of 160 mm diameter: once slowly, then twice at speed.
format: 1
arm: industrial6
units: {length: mm, angle: deg}
points:
  middle: {xyz: [400, 0, 350]}
  rim: {xyz: [480, 0, 350], rpy: [180, 0, 180]}
steps:
  - move_joint: {to: rim, speed: 50}
  - move_circle: {centre: middle, axis: [0, 0, 1], angle: 360, speed: 100}
  - move_circle: {centre: middle, axis: [0, 0, 1], angle: 720, speed: 300}
  - move_joint: {to: home, speed: 50}
