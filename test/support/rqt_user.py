"""Opens rqt_joint_trajectory_controller, picks what it offers, and moves the first joint's slider.

python rqt_user.py NAMESPACE POSITION
"""

import sys

import rclpy.node  # the plugin counts on rqt to have imported it
from python_qt_binding.QtCore import QObject, QTimer
from python_qt_binding.QtWidgets import QApplication
from rqt_joint_trajectory_controller.joint_trajectory_controller import JointTrajectoryController


def use(namespace, position):
    application, context = QApplication([]), QObject()
    rclpy.init(args=["--ros-args", "-r", f"__ns:={namespace}"])
    pages = []
    context.serial_number, context.add_widget = lambda: 1, pages.append
    plugin = JointTrajectoryController(context)

    def next_step():
        page = pages[0]
        if unset := [box for box in (page.cm_combo, page.jtc_combo) if not box.currentText()]:
            unset[0].setCurrentIndex(0)
        elif all("position" in joint for joint in plugin._joint_pos.values()):
            plugin._update_joint_widgets()
            page.enable_button.setChecked(True)
            plugin._joint_widgets()[0].setValue(float(position))
            print("moved the slider", flush=True)
            timer.stop()

    timer = QTimer(timeout=next_step)
    timer.start(500)
    application.exec_()


if __name__ == "__main__":
    use(*sys.argv[1:])
