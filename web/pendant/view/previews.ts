// Where the open program's patterns and drawings lie.

import { computed, effect } from "@preact/signals";
import { Group, type Object3D } from "three";
import { previews, scene, type Vector } from "../link/boards";
import { tab } from "../shell/state";
import { label } from "./marks";
import type { Stage } from "./stage";
import { Stroke, segmentsOf } from "./stroke";

const [PLACES, INK] = [0x177a42, 0xa23bd4];
const MOST_NAMES = 50;

export function showPreviews(stage: Stage, base: Object3D) {
  const [crosses, order] = [new Stroke(PLACES, 2.5), new Stroke(PLACES, 1, { opacity: 0.45 })];
  const [ink, names] = [new Stroke(INK, 2), new Group()];
  const shown = computed(() => ["program", "cell"].includes(tab.value));
  const arm = scene.value.reach / 100;
  base.add(crosses, order, ink, names);

  const cross = (at: Vector) =>
    [0, 1, 2].map((i) => [-arm, arm].map((by) => at.with(i, at[i] + by) as Vector));
  effect(() => {
    const { patterns, strokes } = shown.value ? previews.value : { patterns: [], strokes: [] };
    crosses.along(patterns.flatMap(({ places }) => places.flatMap(cross)));
    order.along(patterns.flatMap(({ places }) => segmentsOf(places)));
    ink.along(strokes.flatMap(segmentsOf));
    names.clear();
    for (const { name, places } of patterns.slice(0, MOST_NAMES)) {
      if (!places.length) continue;
      names.add(label(name, "point"));
      names.children.at(-1)?.position.set(...places[0]);
    }
    stage.redraw();
  });
}
