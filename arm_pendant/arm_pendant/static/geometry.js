// Vectors are [x, y, z]. Matrices are 16 numbers, column by column.

export const IDENTITY = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];
export const AXES = [[1, 0, 0], [0, 1, 0], [0, 0, 1]];

export const add = (a, b, scale = 1) => a.map((value, i) => value + scale * b[i]);
export const dot = (a, b) => a.reduce((sum, value, i) => sum + value * b[i], 0);
export const distance = (a, b) => Math.hypot(...add(a, b, -1));
export const cross = ([a, b, c], [x, y, z]) => [b * z - c * y, c * x - a * z, a * y - b * x];
export const column = (matrix, i) => matrix.slice(4 * i, 4 * i + 3);
export const origin = (matrix) => column(matrix, 3);
export const frame = (x, y, z, at) => [...x, 0, ...y, 0, ...z, 0, ...at, 1];

export function apply(m, [x, y, z, w = 1]) {
  return [0, 1, 2, 3].map((i) => m[i] * x + m[4 + i] * y + m[8 + i] * z + m[12 + i] * w);
}

export const multiply = (a, b) => [0, 4, 8, 12].flatMap((i) => apply(a, b.slice(i, i + 4)));

export function turn(vector, axis, radians) {
  const along = axis.map((value) => value * dot(axis, vector));
  return add(add(along, add(vector, along, -1), Math.cos(radians)), cross(axis, vector), Math.sin(radians));
}

// Millimetres, and roll, pitch and yaw in degrees.
export function poseNumbers(m) {
  const level = Math.hypot(m[0], m[1]), upright = level < 1e-4;
  const roll = upright ? Math.atan2(-m[9], m[5]) : Math.atan2(m[6], m[10]);
  const angles = [roll, Math.atan2(-m[2], level), upright ? 0 : Math.atan2(m[1], m[0])];
  return [...origin(m).map((metres) => 1000 * metres), ...angles.map((radians) => (radians * 180) / Math.PI)];
}
