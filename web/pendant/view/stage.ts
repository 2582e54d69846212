// The renderer, the camera and the lights. It draws once after each change, and never otherwise.

import {
  Box3,
  DirectionalLight,
  HemisphereLight,
  MathUtils,
  type Object3D,
  PerspectiveCamera,
  Scene,
  Vector3,
  WebGLRenderer,
} from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import { CSS2DRenderer } from "three/addons/renderers/CSS2DRenderer.js";

const FROM = new Vector3(0.52, -0.8, 0.32).normalize();
const MARGIN = 1.12;
const SLOW = 50; // ms for a frame, after which the rest of the page gets as long
const LONGEST_REST = 1000; // ms

export class Stage {
  /** Its coordinates are those of the floor, with z up. */
  readonly scene = new Scene();
  readonly camera = new PerspectiveCamera(32);
  readonly orbit: OrbitControls;
  readonly canvas: HTMLCanvasElement;
  private readonly renderer = new WebGLRenderer({ antialias: true, alpha: true });
  private readonly labels = new CSS2DRenderer();
  private due = false;
  private rested = Promise.resolve();
  /** Until a person moves the camera, it backs away to keep these points in view. */
  private subject: (() => Vector3[]) | null = null;

  constructor(host: HTMLElement, size: number) {
    const { camera, renderer, labels } = this;
    this.canvas = renderer.domElement;
    Object.assign(this.canvas, { tabIndex: 0, ariaLabel: "The arm in 3D" });
    labels.domElement.className = "labels";
    host.append(this.canvas, labels.domElement);

    Object.assign(camera, { near: size / 50, far: 60 * size });
    camera.up.set(0, 0, 1);
    const [sky, lamp] = [
      new HemisphereLight(0xffffff, 0x667080, 1.7),
      new DirectionalLight(0xffffff, 1.7),
    ];
    sky.position.set(0, 0, 1);
    lamp.position.set(0.5, 0.8, 1);
    camera.add(lamp, lamp.target);
    this.scene.add(sky, camera);

    this.orbit = new OrbitControls(camera, this.canvas);
    Object.assign(this.orbit, { minDistance: size / 8, maxDistance: 20 * size, keyPanSpeed: 30 });
    this.orbit.listenToKeyEvents(this.canvas);
    this.orbit.addEventListener("change", () => {
      this.subject = null;
      this.redraw();
    });
    this.canvas.addEventListener("webglcontextrestored", () => this.redraw());
    new ResizeObserver(() => {
      const { clientWidth: width, clientHeight: height } = host;
      if (!width || !height) return;
      renderer.setPixelRatio(Math.min(devicePixelRatio, 2));
      renderer.setSize(width, height, false);
      labels.setSize(width, height);
      camera.aspect = width / height;
      camera.updateProjectionMatrix();
      if (this.subject) this.frame(this.subject);
      this.draw(); // at once, as a new size clears the canvas
    }).observe(host);
  }

  redraw() {
    if (!this.due) this.rested.then(() => requestAnimationFrame(() => this.due && this.draw()));
    this.due = true;
  }

  frame(subject: () => Vector3[]) {
    const { camera, orbit } = this;
    new Box3().setFromPoints(subject()).getCenter(orbit.target);
    camera.position.copy(orbit.target).addScaledVector(FROM, orbit.minDistance);
    orbit.update();
    this.subject = subject;
    this.redraw();
  }

  private draw() {
    const began = performance.now();
    this.due = false;
    if (this.subject) this.backAway(this.subject());
    this.renderer.render(this.scene, this.camera);
    this.labels.render(this.scene, this.camera);
    this.rested = rest(began);
  }

  private backAway(points: Vector3[]) {
    const { camera, orbit } = this;
    const [up, toCamera] = [
      Math.tan(MathUtils.degToRad(camera.fov / 2)),
      camera.quaternion.clone().invert(),
    ];
    let distance = camera.position.distanceTo(orbit.target);
    for (const point of points) {
      const { x, y, z } = point.clone().sub(orbit.target).applyQuaternion(toCamera);
      distance = Math.max(
        distance,
        z + (MARGIN * Math.max(Math.abs(x) / camera.aspect, Math.abs(y))) / up,
      );
    }
    camera.position.copy(orbit.target).addScaledVector(FROM, distance);
  }
}

/** With no graphics card, drawing all the time would starve the buttons and the controller. */
function rest(began: number): Promise<void> {
  return new Promise((resolve) =>
    // A task after the frame runs only once the browser has taken the picture over.
    setTimeout(() => {
      const cost = performance.now() - began;
      setTimeout(resolve, cost > SLOW ? Math.min(cost, LONGEST_REST) : 0);
    }),
  );
}

/** Put an object at a pose that the server gave. */
export function place<Placed extends Object3D>(object: Placed, pose: number[]): Placed {
  object.matrixAutoUpdate = false;
  object.matrix.fromArray(pose);
  object.matrixWorldNeedsUpdate = true;
  return object;
}
