// Arrows and rings that drag a pose along and about the axes of the frame that it is given in.

import { Euler, Group, MathUtils, Object3D, Quaternion } from "three";
import { TransformControls } from "three/addons/controls/TransformControls.js";
import type { Matrix } from "../link/boards";
import { place, type Stage } from "./stage";

const RPY = "ZYX"; // about fixed axes: roll, then pitch, then yaw

/** Poses are in millimetres and degrees. A drag gives either a position or the angles. */
export class Handle {
  private readonly frame = new Group();
  /** It is upright in the frame but for what a drag has turned it by. */
  private readonly grip = new Object3D();
  private readonly turn = new Quaternion();
  private readonly controls: TransformControls;
  private pose: number[] | null = null;

  constructor(
    private readonly stage: Stage,
    parent: Object3D,
    onDrag: (first: 0 | 3, values: number[]) => void,
    onDrop?: () => void,
  ) {
    const controls = new TransformControls(stage.camera, stage.canvas);
    this.controls = Object.assign(controls, { space: "local", showE: false, showXYZE: false });
    parent.add(this.frame.add(this.grip));
    stage.scene.add(controls.getHelper());
    controls.addEventListener("axis-changed", () => {
      stage.canvas.style.cursor = controls.axis ? "grab" : "";
      stage.redraw();
    });
    controls.addEventListener("dragging-changed", () => {
      stage.orbit.enabled = !controls.dragging;
      if (controls.dragging) return;
      this.settle();
      onDrop?.();
    });
    controls.addEventListener("objectChange", () => {
      const { x, y, z } = new Euler().setFromQuaternion(
        this.grip.quaternion.clone().multiply(this.turn),
        RPY,
      );
      if (controls.mode === "rotate") onDrag(3, [x, y, z].map(MathUtils.radToDeg));
      else
        onDrag(
          0,
          this.grip.position.toArray().map((metres) => 1000 * metres),
        );
      stage.redraw();
    });
  }

  get held() {
    return this.controls.dragging;
  }

  /** A pose of null takes it away. */
  show(pose: number[] | null, frame: Matrix, mode: "translate" | "rotate") {
    this.pose = pose;
    place(this.frame, frame);
    this.controls.mode = mode;
    if (!this.controls.dragging) this.settle();
  }

  private settle() {
    if (this.pose) {
      const [x, y, z, ...angles] = this.pose;
      const [roll, pitch, yaw] = angles.map(MathUtils.degToRad);
      this.grip.position.set(x, y, z).divideScalar(1000);
      this.grip.quaternion.identity();
      this.turn.setFromEuler(new Euler(roll, pitch, yaw, RPY));
      this.controls.attach(this.grip);
      // It is grabbed where it is now, and not where a slow view last drew it.
      this.grip.updateWorldMatrix(true, false);
      this.controls.getHelper().updateMatrixWorld();
    } else {
      this.controls.detach();
    }
    this.stage.redraw();
  }
}
