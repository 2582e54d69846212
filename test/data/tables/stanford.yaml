units: {length: m, angle: rad}
dh:
  convention: standard
  rows:
    - {d: 0.412, alpha: -pi/2, range: [-2.97, 2.97]}
    - {d: 0.154, alpha: pi/2, range: [-2.97, 2.97]}
    - {type: prismatic, offset: -pi/2, range: [0.3, 0.9]}
    - {alpha: -pi/2, range: [-2.97, 2.97]}
    - {alpha: pi/2, range: [-pi/2, pi/2]}
    - {d: 0.1, range: [-2.97, 2.97]}
