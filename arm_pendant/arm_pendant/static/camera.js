// Orbits a target, with z up.

import { add, cross, dot, apply, distance, multiply } from "./geometry.js";

const FOCAL = 3.4; // over half the height of the view

export class Camera {
  constructor([low, high]) {
    this.size = distance(low, high);
    this.home = add(low, add(high, low, -1), 0.5);
    this.reset();
  }

  reset() {
    Object.assign(this, { target: this.home, range: 1.85 * this.size, azimuth: -1.0, elevation: 0.3 });
  }

  orbit(dx, dy) {
    this.azimuth -= dx / 160;
    this.elevation = Math.max(-1.5, Math.min(1.5, this.elevation + dy / 160));
  }

  zoom(factor) {
    this.range = Math.max(0.1 * this.size, Math.min(12 * this.size, this.range * factor));
  }

  // Moves the scene by so many pixels.
  pan(dx, dy) {
    const metres = this.metresPerPixel(this.target);
    this.target = add(add(this.target, this.right, -dx * metres), this.up, dy * metres);
  }

  aim(width, height) {
    const { azimuth, elevation, range } = this;
    const back = [Math.cos(azimuth) * Math.cos(elevation), Math.sin(azimuth) * Math.cos(elevation), Math.sin(elevation)];
    const right = [-Math.sin(azimuth), Math.cos(azimuth), 0], up = cross(back, right);
    const eye = add(this.target, back, range), rows = [right, up, back];
    const view = [...[0, 1, 2].flatMap((i) => [...rows.map((row) => row[i]), 0]), ...rows.map((row) => -dot(row, eye)), 1];
    const near = range / 50, far = range + 20 * this.size, pixels = FOCAL * Math.min(width, height);
    const lens = [pixels / width, 0, 0, 0, 0, pixels / height, 0, 0, 0, 0, (far + near) / (near - far), -1, 0, 0, (2 * far * near) / (near - far), 0];
    Object.assign(this, { width, height, pixels, eye, right, up, back, matrix: multiply(lens, view) });
  }

  // In pixels; NaN behind the camera.
  project(point) {
    const [x, y, , w] = apply(this.matrix, point);
    return w > 0 ? [((1 + x / w) * this.width) / 2, ((1 - y / w) * this.height) / 2] : [NaN, NaN];
  }

  metresPerPixel(point) {
    return (2 * dot(add(this.eye, point, -1), this.back)) / this.pixels;
  }
}
