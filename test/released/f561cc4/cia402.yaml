# hardware: cia402
format: 1
units: {length: mm, angle: deg}
bus: {interface: socketcan, channel: can0, bitrate: 1000000}
mode: position
period: 0.004
drives:
  joint_1: {node: 1, counts_per_turn: 131072}
  joint_2: {node: 2, counts_per_turn: 131072, reverse: true}
  joint_3: {node: 3, counts_per_turn: 131072}
  joint_4: {node: 4, homing: 17}
  joint_5: {node: 5, homing: 17, offset: -90}
  joint_6: {node: 6, homing: 17, homing_order: 1}
io: {node: 20, gripper_output: 7}
limits: {following_error: 3, overtravel: 1, lateness: 0.02, hardware_silence: 0.1}
