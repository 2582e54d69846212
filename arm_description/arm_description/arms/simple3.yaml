# Three joints, for teaching. Its masses, speeds and drives are sized from the table.
format: 1
units: {length: mm, angle: deg}

dh:
  convention: standard            # Rz(q + offset) Tz(d) Tx(a) Rx(alpha)
  thickness: 50                   # assumed
  rows:                           # the ranges are assumed
    - {type: fixed, offset: 90}
    - {alpha: 90, a:   0, d: 65, range: [-170, 170], home:  0}
    - {alpha:  0, a: 200, d:  0, range: [ -10, 135], home: 30}
    - {alpha:  0, a: 150, d:  0, range: [-135, 135], home: 30}
