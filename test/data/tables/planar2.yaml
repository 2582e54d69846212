units: {length: m, angle: deg}
dh:
  convention: standard
  rows:
    - {a: 0.4}
    - {a: 0.3}
