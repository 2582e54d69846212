// What stands on the stage. Each `show` keeps one kind of thing in step with its board.

import { computed, effect, untracked } from "@preact/signals";
import {
  BoxGeometry,
  GridHelper,
  Group,
  Matrix4,
  Mesh,
  MeshBasicMaterial,
  MeshLambertMaterial,
  type Object3D,
  Vector3,
} from "three";
import { arm, frames, obstacles, path, program, scene, type Vector } from "../link/boards";
import { clock, complain, reason } from "../link/socket";
import { showCell } from "./cell";
import { Figure } from "./figure";
import { axes, label, originOf } from "./marks";
import { showGhosts, showHandle } from "./posing";
import { showPreviews } from "./previews";
import { type Solid, solidsOf, triangles } from "./solids";
import { place, Stage } from "./stage";
import { resets, showFrames, showTrace } from "./state";
import { distance, type Segment, Stroke } from "./stroke";

const TRACE_POINTS = 4000;
const TRACE_SPACING = 5e-4; // m
const TRACE_GAP = 0.3; // s without news, across which a straight line would be a guess
const MOST_NAMES = 200;
const HEAVY = 150_000; // triangles, from which on an arm casts no shadow
/** Onto the floor, along the light. */
const SHADOW = new Matrix4().set(1, 0, 0.2, 0, 0, 1, 0.25, 0, 0, 0, 1e-4, 0, 0, 0, 0, 1);

export async function showWorld(host: HTMLElement) {
  const { reach, floor, hasFloor, shapes } = scene.value;
  const stage = new Stage(host, reach);
  const base = place(new Group(), new Matrix4().fromArray(floor).invert().toArray());
  const grid = new GridHelper(3 * reach, 24, 0xaab3c0, 0xc6cedb).rotateX(Math.PI / 2);
  grid.visible = hasFloor;
  stage.scene.add(base, grid);
  for (const show of [showObstacles, showPoints, showPreviews, showPaths, showAxes, showHandle])
    show(stage, base);
  const cellCorners = showCell(stage, base);

  const loading = shapes.map((shape) =>
    solidsOf(shape).catch((error) => {
      complain(`a mesh cannot be drawn: ${reason(error)}`);
      return [];
    }),
  );
  const solids = (await Promise.all(loading)).flat();
  showArm(stage, base, solids, cellCorners);
  showGhosts(stage, base, solids);
  host.ariaBusy = "false";
}

function showArm(stage: Stage, base: Object3D, solids: Solid[], cellCorners: () => Vector3[]) {
  const { links, hasFloor } = scene.value;
  const light = solids.reduce((sum, { geometry }) => sum + triangles(geometry), 0) < HEAVY;
  const shade = new MeshBasicMaterial({ color: 0xd0d7e2, depthWrite: false });
  const [figure, shadow] = [
    new Figure(links, solids),
    new Figure(links, light && hasFloor ? solids : [], shade, -1),
  ];
  base.add(figure);
  stage.scene.add(place(shadow, SHADOW.clone().multiply(base.matrix).toArray()));
  effect(() => {
    for (const each of [figure, shadow]) each.pose(arm.value.links);
    stage.redraw();
  });
  const subject = () => {
    const taught = program.value.points
      .slice(0, MOST_NAMES)
      .flatMap(({ pose }) => (pose ? [pose] : []));
    const points = [arm.value.tool, ...taught].map((pose) => new Vector3(...originOf(pose)));
    return [
      ...figure.corners(),
      ...cellCorners(),
      ...points.map((point) => point.applyMatrix4(base.matrix)),
    ];
  };
  effect(() => {
    void resets.value;
    untracked(() => stage.frame(subject));
  });
}

function showObstacles(stage: Stage, base: Object3D) {
  const [group, cube] = [new Group(), new BoxGeometry()];
  const glass = new MeshLambertMaterial({ color: 0x8fa6c4, transparent: true, opacity: 0.6 });
  base.add(group);
  effect(() => {
    group.clear();
    for (const { name, size, pose } of obstacles.value) {
      const stretched = new Matrix4().fromArray(pose).scale(new Vector3(...size));
      group.add(Object.assign(place(new Mesh(cube, glass), stretched.toArray()), { name }));
    }
    stage.redraw();
  });
}

function showPoints(stage: Stage, base: Object3D) {
  const group = new Group();
  const listed = computed(() => JSON.stringify(program.value.points.slice(0, MOST_NAMES)));
  base.add(group);
  effect(() => {
    void listed.value; // most edits leave them as they are
    group.clear();
    for (const { name, pose } of program.peek().points.slice(0, MOST_NAMES)) {
      if (pose) group.add(place(label(name, "point"), pose));
    }
    stage.redraw();
  });
}

function showPaths(stage: Stage, base: Object3D) {
  const dash = scene.value.reach / 100;
  const planned = new Stroke(0x5b6575, 1.5, { dashed: true, dashSize: dash, gapSize: dash });
  const traced = new Stroke(0x1f6fd6, 2.5);
  const tool = computed(() => frames.value.tool.join());
  let trace: Segment[] = [];
  let last: { place: Vector; time: number } | null = null;
  base.add(planned, traced);
  effect(() => {
    planned.through(path.value);
    stage.redraw();
  });
  effect(() => {
    void [showTrace.value, tool.value];
    [trace, last] = [[], null];
    traced.along(trace);
    stage.redraw();
  });
  effect(() => {
    const [place, time, before] = [originOf(arm.value.tool), clock(), last];
    if (!showTrace.value) return;
    const moved = before ? distance(before.place, place) : 0;
    last = { place: before && moved < TRACE_SPACING ? before.place : place, time };
    if (!before || moved < TRACE_SPACING || time - before.time > TRACE_GAP) return;
    trace = [...trace.slice(1 - TRACE_POINTS), [before.place, place]];
    traced.along(trace);
  });
}

function showAxes(stage: Stage, base: Object3D) {
  const { joints, reach } = scene.value;
  const names = ["frame", ...joints.map(({ label }) => label), "tool"];
  const group = new Group().add(...names.map((name) => axes(name, reach / 12)));
  base.add(group);
  effect(() => {
    group.visible = showFrames.value;
    stage.redraw();
    if (!group.visible) return;
    const poses = [
      frames.value.frame,
      ...joints.map(({ link }) => arm.value.links[link]),
      arm.value.tool,
    ];
    for (const [i, pose] of poses.entries()) place(group.children[i], pose);
  });
}
