# hardware: ros2_control
format: 1
mode: position
rate: 100
commands: /forward_position_controller/commands
states: /joint_states
joints: [joint_1, joint_2, joint_3, joint_4, joint_5, joint_6]
limits: {following_error: 3, overtravel: 1, lateness: 0.02, hardware_silence: 0.1}
