units: {length: mm, angle: deg}
dh:
  convention: modified
  tool: {xyz: [0, 0, 120]}
  rows:
    - {d: 340, range: [-170, 170]}
    - {alpha: -90, range: [-120, 120]}
    - {alpha: 90, d: 400, range: [-170, 170]}
    - {alpha: 90, range: [-120, 120]}
    - {alpha: -90, d: 400, range: [-170, 170]}
    - {alpha: -90, range: [-120, 120]}
    - {alpha: 90, range: [-175, 175]}
