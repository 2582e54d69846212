// The renderer, the camera and the lights. It draws after each change, and never otherwise.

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
const LONGEST_REST = 1000; // ms
const [QUICK, SLOW] = [6, 24]; // ms for a frame
const STILL = 300; // ms without a change, after which a motion has ended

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
  /** While frames follow each other and are slow, a dense screen gets a plain one's pixels. */
  private coarse = false;
  private settling = 0;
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

  private get ratio() {
    return Math.min(devicePixelRatio, this.coarse ? 1 : 2);
  }

  private draw() {
    const began = performance.now();
    this.due = false;
    clearTimeout(this.settling);
    if (this.ratio !== this.renderer.getPixelRatio()) this.renderer.setPixelRatio(this.ratio);
    if (this.subject) this.backAway(this.subject());
    this.renderer.render(this.scene, this.camera);
    this.labels.render(this.scene, this.camera);
    this.rested = this.rest(began);
  }

  /** For as long as a frame took: with no graphics card, drawing would starve the controller. */
  private async rest(began: number) {
    await sleep(0); // which ends only once the browser has taken the picture over
    const cost = performance.now() - began;
    this.coarse = cost > (this.coarse ? QUICK : SLOW);
    await sleep(Math.min(cost, LONGEST_REST));
    clearTimeout(this.settling);
    this.settling = setTimeout(() => {
      this.coarse = false;
      if (this.ratio !== this.renderer.getPixelRatio()) this.redraw();
    }, STILL);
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

const sleep = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

/** Put an object at a pose that the server gave. */
export function place<Placed extends Object3D>(object: Placed, pose: number[]): Placed {
  object.matrixAutoUpdate = false;
  object.matrix.fromArray(pose);
  object.matrixWorldNeedsUpdate = true;
  return object;
}
