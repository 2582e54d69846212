# A machine with a sliding door, a tray of blanks, and a belt for the finished parts.
format: 1
units: {length: mm, angle: deg}
arm: industrial6
frames:
  machine: {xyz: [520, 0, 180]}    # the middle of its table: move it here, and the job follows
  tray: {xyz: [150, 380, 60]}
obstacles:
  bed:   {box: [300, 420, 180], frame: machine, xyz: [20, 0, -90]}
  back:  {box: [10, 420, 480], frame: machine, xyz: [175, 0, 240]}
  left:  {box: [300, 10, 480], frame: machine, xyz: [20, 215, 240]}
  right: {box: [300, 10, 480], frame: machine, xyz: [20, -215, 240]}
  door:  {box: [10, 420, 160], frame: machine, xyz: [-140, 0, 80], opens: {when: door_is_open, by: [0, 0, -165]}}
  tray_top: {box: [240, 100, 60], frame: tray, xyz: [70, 0, -30]}
parts:
  blank: {cylinder: [20, 50], mass: 0.5, frame: tray, xyz: [0, 0, 25], grid: [3, 1, 1], pitch: [70, 0, 0]}
conveyors:
  outfeed: {from: [250, -380, 60], to: [-150, -380, 60], speed: 150, gap: 10}
signals:
  open_door: {output: 0}
  start_cycle: {output: 1}
  door_is_open: {input: 0, follows: open_door, after: 1}
  cycle_done: {input: 1, follows: start_cycle, after: 3}
