// Faces and arrows on a canvas, in inter-ocular distances from the point between the eyes.

import { DEFAULT_POSITIONS } from "#scripts/model/face.js";

/** @import { Movement } from "#scripts/model/face.js" */
/** @import { Point } from "#scripts/model/types.js" */

const MAX_DIAGRAM_DISPLACEMENT = 0.3; // the diagram has no jaw to drop, so its lips must stay above the chin

/**
 * Clear `canvas`, size it to the screen's resolution, and return its context in CSS pixels.
 * @param {HTMLCanvasElement} canvas
 */
export function resetCanvas(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  const size = [width, height].map((length) => Math.round(length * devicePixelRatio));
  if (canvas.width !== size[0] || canvas.height !== size[1]) [canvas.width, canvas.height] = size;
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.reset();
  context.scale(devicePixelRatio, devicePixelRatio);
  Object.assign(context, { lineCap: "round", lineJoin: "round" });
  return { context, width, height };
}

/**
 * Clear `canvas`, and return a context in which `box` fills it as far as brows, eyes and chin stay in view.
 * @param {HTMLCanvasElement} canvas
 * @param {number[]} box Left, top, width and height.
 */
export function resetFaceCanvas(canvas, [left, top, boxWidth, boxHeight]) {
  const { context, width, height } = resetCanvas(canvas);
  const coverScale = Math.max(width / boxWidth, height / boxHeight);
  const scale = Math.min(coverScale, width / (0.72 * boxWidth), height / (0.86 * boxHeight));
  context.translate(width / 2, height / 2);
  context.scale(scale, scale);
  context.translate(-left - boxWidth / 2, -top - boxHeight / 2);
  context.imageSmoothingQuality = "high";
  return context;
}

/** @type {(context: CanvasRenderingContext2D, start: Point, middle: Point, end: Point) => void} */
function addCurve(context, start, middle, end) {
  const [x, y] = middle.map((value, axis) => 2 * value - (start[axis] + end[axis]) / 2);
  context.moveTo(...start);
  context.quadraticCurveTo(x, y, ...end);
}

/**
 * Draw a schematic face whose brows, nose and mouth have moved by `displacements` times `gain`.
 * @param {CanvasRenderingContext2D} context
 * @param {Point[]} displacements
 * @param {number} gain
 */
export function drawDiagram(context, displacements, gain) {
  /** @type {(value: number) => number} */
  const saturate = (value) => MAX_DIAGRAM_DISPLACEMENT * Math.tanh((gain * value) / MAX_DIAGRAM_DISPLACEMENT);
  /** @type {Point[]} */
  const points = DEFAULT_POSITIONS.map(([x, y], region) => [
    x + saturate(displacements[region][0]),
    y + saturate(displacements[region][1]),
  ]);
  const [noseBridge, [noseX, noseY], firstCorner, upperLip, secondCorner, lowerLip] = points.slice(6);
  context.fillStyle = "#2a3342";
  context.beginPath();
  context.ellipse(0, 0.36, 0.76, 0.9, 0, 0, 2 * Math.PI);
  context.fill();
  context.beginPath();
  for (const side of [-1, 1]) {
    for (const lid of [-0.05, 0.05]) addCurve(context, [0.5 * side, 0], [0.35 * side, lid], [0.2 * side, 0]);
  }
  for (const [start, middle, end] of [points.slice(0, 3), points.slice(3, 6)])
    addCurve(context, start, middle, end);
  for (const y of [upperLip[1], upperLip[1] + 0.07])
    addCurve(context, firstCorner, [upperLip[0], y], secondCorner);
  for (const y of [lowerLip[1], lowerLip[1] - 0.09])
    addCurve(context, firstCorner, [lowerLip[0], y], secondCorner);
  addCurve(context, [noseX - 0.13, noseY + 0.02], [noseX, noseY + 0.07], [noseX + 0.13, noseY + 0.02]);
  context.moveTo(...noseBridge);
  context.lineTo(noseX, noseY - 0.06);
  Object.assign(context, { strokeStyle: "#b6c2d4", lineWidth: 0.028 }).stroke();
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Point[]} positions Where each region's arrow starts.
 * @param {Movement} movement
 */
export function drawArrows(context, positions, { regions, gain }) {
  context.beginPath();
  for (const { region, x, y, magnitude } of regions) {
    const [tipX, tipY] = [positions[region][0] + gain * x, positions[region][1] + gain * y];
    const headLength = Math.min(0.055, 0.6 * gain * magnitude);
    context.moveTo(...positions[region]);
    context.lineTo(tipX, tipY);
    for (const angle of [Math.atan2(y, x) - 0.5, Math.atan2(y, x) + 0.5]) {
      context.moveTo(tipX, tipY);
      context.lineTo(tipX - headLength * Math.cos(angle), tipY - headLength * Math.sin(angle));
    }
  }
  Object.assign(context, { strokeStyle: "#000a", lineWidth: 0.028 }).stroke();
  Object.assign(context, { strokeStyle: "#ffe14d", lineWidth: 0.015 }).stroke();
}
