# A six-axis industrial arm with a spherical wrist, for 3 kg.
format: 1
units: {length: mm, angle: deg}

dh:
  convention: standard            # Rz(q + offset) Tz(d) Tx(a) Rx(alpha)
  base: {xyz: [0, 0, 300]}        # assumed
  thickness: 130                  # assumed
  rows:
    - {offset:   0, alpha: -90, a: 150, d:    0, range: [-170, 170], home:   0}
    - {offset: -90, alpha: 180, a: 260, d:    0, range: [ -45, 150], home:   0}
    - {offset:   0, alpha: -90, a: -60, d:    0, range: [ -70, 190], home:   0}
    - {offset:   0, alpha:  90, a:   0, d: -260, range: [-180, 180], home:   0}
    - {offset:   0, alpha: -90, a:   0, d:    0, range: [-135, 135], home: -90}
    - {offset:   0, alpha: 180, a:   0, d:  -90, range: [-350, 350], home:   0}
  gripper: {length: 100, stroke: 60, mass: 0.5}   # assumed

# Each joint has an AC servo motor rated at 3000 rpm. All that follows is assumed.
payload: {mass: 3, xyz: [0, 0, 100]}

joints:
  joint_1: {speed: 200, acceleration:  600, mass: 8,   drive: {gear:  80, rated_torque: 1.27, rotor_inertia: 3.5e-5}}
  joint_2: {speed: 160, acceleration:  500, mass: 4,   drive: {gear: 100, rated_torque: 1.27, rotor_inertia: 3.5e-5}}
  joint_3: {speed: 200, acceleration:  700, mass: 3,   drive: {gear:  80, rated_torque: 0.64, rotor_inertia: 2.0e-5}}
  joint_4: {speed: 270, acceleration: 1200, mass: 2,   drive: {gear:  60, rated_torque: 0.16, rotor_inertia: 3.0e-6}}
  joint_5: {speed: 270, acceleration: 1200, mass: 1,   drive: {gear:  60, rated_torque: 0.16, rotor_inertia: 3.0e-6}}
  joint_6: {speed: 400, acceleration: 2000, mass: 0.5, drive: {gear:  40, rated_torque: 0.16, rotor_inertia: 3.0e-6}}
