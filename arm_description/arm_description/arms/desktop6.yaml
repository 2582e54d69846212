# A small six-axis arm. Its masses, speeds and drives are sized from the table.
format: 1
units: {length: mm, angle: deg}

dh:
  convention: modified            # Rx(alpha) Tx(a) Rz(q) Tz(d)
  base: {xyz: [0, 0, 100], rpy: [180, 0, 0]}   # z points down; the height is assumed
  tool: {xyz: [0, 0, 50]}         # assumed
  thickness: 54                   # assumed
  rows:
    - {alpha:   0, a:   0, d:   0, range: [-170, 170], home:   0}
    - {alpha:  90, a:   0, d:   0, range: [-180,  45], home: -90}
    - {alpha:   0, a: 106, d:   0, range: [-135,  45], home:   0}
    - {alpha: -90, a:   0, d: 122, range: [-160, 160], home:   0}
    - {alpha:  90, a:   0, d:   0, range: [ -90,  90], home:  60}
    - {alpha: -90, a:   0, d:   0, range: [-360, 360], home:   0}
  gripper: {length: 40, stroke: 24, mass: 0.05}   # assumed
