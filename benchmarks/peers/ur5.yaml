# The UR5, from the table that Universal Robots publishes.
format: 1
units: {length: mm, angle: deg}
dh:
  convention: standard
  rows:
    - {alpha:  90, d:  89.159, range: [-360, 360]}
    - {a: -425,                range: [-360, 360]}
    - {a: -392.25,             range: [-180, 180]}
    - {alpha:  90, d: 109.15,  range: [-360, 360]}
    - {alpha: -90, d:  94.65,  range: [-360, 360]}
    - {d: 82.3,                range: [-360, 360]}
