units: {length: mm, angle: deg}
dh:
  convention: standard
  rows:
    - {d: 380, a: 325, range: [-140, 140]}
    - {a: 275, alpha: 180, range: [-145, 145]}
    - {type: prismatic, d: 50, range: [0, 200]}
    - {d: 40}
