units: {length: mm, angle: deg}
dh:
  convention: standard
  rows:
    - {d: 150, alpha: 90}
    - {a: -420}
    - {a: -390}
    - {d: 130, alpha: 90}
    - {d: 100, alpha: -90}
    - {d: 100}
  gripper: {length: 110, stroke: 70, mass: 0.8}
