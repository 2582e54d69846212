// Draws the floor, the arm, its ghosts and the obstacles, with WebGL 2.

import { AXES, IDENTITY, column, cross, frame, multiply, origin } from "./geometry.js";

const VERTEX = `#version 300 es
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
uniform mat4 camera, pose;
out vec3 place, facing;
void main() {
  place = (pose * vec4(position, 1)).xyz;
  facing = mat3(pose) * normal;
  gl_Position = camera * vec4(place, 1);
}`;

const FRAGMENT = `#version 300 es
precision highp float;
in vec3 place, facing;
uniform vec4 colour;
uniform vec3 eye, lamp;
uniform bool lit;
out vec4 pixel;
void main() {
  vec3 shade = colour.rgb;
  if (lit) {
    vec3 n = normalize(facing), look = normalize(eye - place);
    if (dot(n, look) < -0.2) n = -n;
    float light = 0.48 + 0.14 * n.z + 0.45 * max(dot(n, lamp), 0.0) + 0.22 * max(dot(n, look), 0.0);
    shade = shade * light + 0.22 * pow(max(dot(n, normalize(lamp + look)), 0.0), 40.0);
  }
  pixel = vec4(min(shade, 1.0) * colour.a, colour.a);
}`;

const SHADOW = [0.1, 0.14, 0.22, 0.16], GRID = [0.35, 0.42, 0.55, 0.22], OBSTACLE = [0.62, 0.7, 0.8, 0.72];

const unpack = (text) => new Float32Array(Uint8Array.from(atob(text), (c) => c.charCodeAt(0)).buffer);

function cube() {
  return AXES.flatMap((axis, i) => [1, -1].flatMap((side) => {
    const normal = axis.map((value) => side * value), u = AXES[(i + 1) % 3], v = cross(normal, u);
    const corners = [[-1, -1], [1, -1], [1, 1], [-1, -1], [1, 1], [-1, 1]];
    return corners.flatMap(([a, b]) => [...normal.map((value, k) => (value + a * u[k] + b * v[k]) / 2), ...normal]);
  }));
}

// Lines 10 cm apart, or a multiple of that, within a circle.
function grid(radius) {
  const pitch = 0.1 * Math.ceil(radius / 2), lines = [];
  for (let at = -Math.floor(radius / pitch) * pitch; at < radius; at += pitch) {
    const half = Math.sqrt(Math.max(radius ** 2 - at ** 2, 0));
    lines.push([at, -half], [at, half], [-half, at], [half, at]);
  }
  return lines.flatMap((point) => [...point, 0, 0, 0, 1]);
}

export class Solids {
  constructor(gl, scene, size) {
    const program = gl.createProgram();
    for (const [kind, source] of [[gl.VERTEX_SHADER, VERTEX], [gl.FRAGMENT_SHADER, FRAGMENT]]) {
      const shader = gl.createShader(kind);
      gl.shaderSource(shader, source);
      gl.compileShader(shader);
      gl.attachShader(program, shader);
    }
    gl.linkProgram(program);
    gl.useProgram(program);
    this.gl = gl;
    this.at = Object.fromEntries(["camera", "pose", "colour", "eye", "lamp", "lit"].map((name) => [name, gl.getUniformLocation(program, name)]));
    this.shapes = scene.shapes.map((shape) => ({ ...shape, mesh: this.upload(unpack(shape.vertices)) }));
    this.moving = this.shapes.filter((shape) => shape.link >= scene.joints[0].link);
    this.cube = this.upload(new Float32Array(cube()));
    this.grid = this.upload(new Float32Array(grid(1.05 * size)));
    this.floor = scene.floor;
    // Flattens onto the floor, along the floor's normal.
    const up = column(scene.floor, 2), height = up.reduce((sum, value, i) => sum + value * origin(scene.floor)[i], 0);
    this.flatten = frame(...AXES.map((axis, i) => axis.map((value, k) => value - up[i] * up[k])), up.map((value) => value * height));
    gl.enable(gl.BLEND);
    gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
    gl.depthFunc(gl.LEQUAL);
    gl.stencilFunc(gl.EQUAL, 0, 0xff);
    gl.stencilOp(gl.KEEP, gl.KEEP, gl.INCR);
  }

  upload(vertices) {
    const { gl } = this, array = gl.createVertexArray();
    gl.bindVertexArray(array);
    gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
    gl.bufferData(gl.ARRAY_BUFFER, vertices, gl.STATIC_DRAW);
    for (const i of [0, 1]) {
      gl.enableVertexAttribArray(i);
      gl.vertexAttribPointer(i, 3, gl.FLOAT, false, 24, 12 * i);
    }
    return { array, count: vertices.length / 6 };
  }

  put(mesh, pose, colour, mode = this.gl.TRIANGLES) {
    const { gl, at } = this;
    gl.uniformMatrix4fv(at.pose, false, pose);
    gl.uniform4fv(at.colour, colour);
    gl.bindVertexArray(mesh.array);
    gl.drawArrays(mode, 0, mesh.count);
  }

  // Only the nearest surface shows, so that what is see-through has no insides.
  glaze(draw) {
    const { gl } = this;
    gl.colorMask(false, false, false, false);
    draw();
    gl.colorMask(true, true, true, true);
    draw();
  }

  draw(camera, links, ghosts, obstacles) {
    const { gl, at } = this;
    gl.viewport(0, 0, gl.drawingBufferWidth, gl.drawingBufferHeight);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT | gl.STENCIL_BUFFER_BIT);
    gl.uniformMatrix4fv(at.camera, false, camera.matrix);
    gl.uniform3fv(at.eye, camera.eye);
    gl.uniform3fv(at.lamp, camera.back.map((value, i) => 0.55 * value + 0.7 * camera.up[i] - 0.45 * camera.right[i]));
    const boxes = obstacles.map(({ pose, size }) => multiply(pose, IDENTITY.map((value, i) => value * (size[i >> 2] ?? 1))));

    gl.disable(gl.DEPTH_TEST);
    gl.uniform1i(at.lit, 0);
    this.put(this.grid, this.floor, GRID, gl.LINES);
    gl.enable(gl.STENCIL_TEST); // each pixel is darkened once
    for (const { mesh, link } of this.shapes) this.put(mesh, multiply(this.flatten, links[link]), SHADOW);
    gl.disable(gl.STENCIL_TEST);

    gl.enable(gl.DEPTH_TEST);
    gl.uniform1i(at.lit, 1);
    for (const { mesh, link, colour } of this.shapes) this.put(mesh, links[link], [...colour, 1]);
    this.glaze(() => boxes.forEach((box) => this.put(this.cube, box, OBSTACLE)));
    gl.enable(gl.POLYGON_OFFSET_FILL); // a ghost where the arm is stays behind it
    gl.polygonOffset(2, 200);
    for (const ghost of ghosts) this.glaze(() => this.moving.forEach(({ mesh, link }) => this.put(mesh, ghost.links[link], ghost.colour)));
    gl.disable(gl.POLYGON_OFFSET_FILL);
  }
}
