units: {length: mm, angle: deg}
dh:
  convention: standard
  rows:
    - {type: prismatic, d: 200, alpha: -90, range: [0, 400]}
    - {type: prismatic, d: 100, offset: -90, alpha: -90, range: [0, 300]}
    - {type: prismatic, d: 100, range: [0, 300]}
