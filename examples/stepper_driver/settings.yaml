format: 1
units: {length: mm, angle: deg}
address: 127.0.0.1
port: 9750
steps_per_turn: 3200                # of a motor, with microsteps
switches: [0, 0, 0, 0, -90, 0]      # where each joint is when its home switch closes
limits: {lateness: 0.1}             # the board holds its last target, so a late tick does no harm
