// The boxes on the picture: drawing, moving and sizing them by mouse, touch or keyboard.

import { childFor, clamp, fill, fromTemplate, notify, reconcile } from "./dom.js";
import { spanOf } from "./measures.js";
import { colourOf, remove } from "./state.js";
import { percent } from "./text.js";

const LEAST_DRAG = 5; // pixels of the screen; less is a click
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export function showBoxes(input) {
  const layer = input.find(".boxes");
  const draw = () =>
    reconcile(
      layer,
      input.boxes,
      (box) => createBox(input, box),
      (element, box) => updateBox(input, element, box),
    );
  input.addEventListener("change", draw);
  input.addEventListener("time", () => {
    for (const element of layer.children) element.hidden = !isOnShow(input, element.item);
  });
  layer.addEventListener("pointerdown", (event) => event.button === 0 && startDrag(input, event));
  input.find(".add").addEventListener("click", () => addInView(input));
  // A finger's drag scrolls the page, unless this is pressed.
  input
    .find(".draw")
    .addEventListener("click", () => setDrawing(input, !layer.matches(".drawing")));
}

/** Keep a box on the picture, by moving it. */
export function confine(input, box) {
  box.width = clamp(box.width, 1, input.width);
  box.height = clamp(box.height, 1, input.height);
  box.x = clamp(box.x, 0, input.width - box.width);
  box.y = clamp(box.y, 0, input.height - box.height);
}

export function isOnShow(input, box) {
  const [start, end] = spanOf(box);
  return start <= input.time && (input.time < end || end >= input.duration);
}

function createBox(input, box) {
  const element = fromTemplate("box");
  element.addEventListener("keydown", (event) => pressKey(input, box, event));
  return element;
}

function updateBox(input, element, box) {
  const share = percent(input.regions.get(box.name).numbers.share);
  const area = (box.width * box.height) / (input.width * input.height);
  Object.assign(element.style, {
    left: `${(100 * box.x) / input.width}%`,
    top: `${(100 * box.y) / input.height}%`,
    width: `${(100 * box.width) / input.width}%`,
    height: `${(100 * box.height) / input.height}%`,
    zIndex: Math.round(1000 * (1 - Math.sqrt(area))), // A small box stays within reach.
  });
  element.style.setProperty("--colour", colourOf(box.name));
  element.classList.toggle("at-top", box.y < 0.08 * Math.min(input.width, input.height));
  element.classList.toggle("at-right", box.x > 0.6 * input.width);
  element.hidden = !isOnShow(input, box);
  element.ariaLabel = `${box.name}, ${share} of attention`;
  fill(element, { ".tag": `${box.name} ${share}` });
}

function setDrawing(input, isOn) {
  input.find(".boxes").classList.toggle("drawing", isOn);
  input.find(".draw").ariaPressed = isOn;
  if (isOn) input.find(".viewport").scrollIntoView({ block: "nearest" });
}

function pixelAt(input, { clientX, clientY }) {
  const { left, top, width, height } = input.find(".boxes").getBoundingClientRect();
  return {
    x: Math.round(clamp((clientX - left) / width, 0, 1) * input.width),
    y: Math.round(clamp((clientY - top) / height, 0, 1) * input.height),
  };
}

function addBox(input, place) {
  const box = { name: input.freshName(), ...place, start: null, end: null };
  input.boxes = [...input.boxes, box];
  notify(""); // An Undo still on offer would take this box away too.
  return box;
}

/** In the middle of the part of the picture that is scrolled into view. */
async function addInView(input) {
  const { left, top, width, height } = input.find(".viewport").getBoundingClientRect();
  const { x, y } = pixelAt(input, { clientX: left + width / 2, clientY: top + height / 2 });
  const half = Math.round(Math.min(input.width, input.height) / 8);
  const box = addBox(input, { x: x - half, y: y - half, width: 2 * half, height: 2 * half });
  confine(input, box);
  await input.changed();
  childFor(input.find(".boxes"), box).focus();
}

function startDrag(input, down) {
  const layer = input.find(".boxes");
  const from = pixelAt(input, down);
  let box = down.target.closest(".box")?.item;
  const isNew = !box;
  const follow = isNew ? stretchFrom(from) : dragOf(box, down.target.dataset.corner, from);
  const dragging = new AbortController();
  const listen = (type, listener) => layer.addEventListener(type, listener, dragging);

  layer.setPointerCapture(down.pointerId);
  listen("pointermove", (move) => {
    const distance = Math.hypot(move.clientX - down.clientX, move.clientY - down.clientY);
    if (move.pointerId !== down.pointerId || (!box && distance < LEAST_DRAG)) return;
    box ??= addBox(input, {});
    confine(input, Object.assign(box, follow(pixelAt(input, move))));
    input.changed();
  });
  listen("pointercancel", () => {
    dragging.abort();
    if (!isNew || !box) return;
    input.boxes = input.boxes.filter((each) => each !== box); // It was a scroll after all.
    input.changed();
  });
  listen("pointerup", async () => {
    dragging.abort();
    if (!isNew || !box) return;
    setDrawing(input, false);
    await input.changed();
    if (down.pointerType === "mouse") focusName(input, box);
  });
}

/** These give, for the pointer's place, what changes in the box. */
function dragOf({ x, y, width, height }, corner, from) {
  if (!corner) return (to) => ({ x: x + to.x - from.x, y: y + to.y - from.y });
  return stretchFrom({
    x: corner[1] === "w" ? x + width : x,
    y: corner[0] === "n" ? y + height : y,
  });
}

function stretchFrom(anchor) {
  return (to) => ({
    x: Math.min(anchor.x, to.x),
    y: Math.min(anchor.y, to.y),
    width: Math.abs(to.x - anchor.x),
    height: Math.abs(to.y - anchor.y),
  });
}

function pressKey(input, box, event) {
  if (event.key === "Delete" || event.key === "Backspace") remove(input, [box]);
  else if (event.key === "Enter") focusName(input, box);
  else if (event.key in ARROWS) {
    const step = event.altKey ? 1 : Math.ceil(Math.min(input.width, input.height) / 50);
    const [across, down] = event.shiftKey ? ["width", "height"] : ["x", "y"];
    box[across] += step * ARROWS[event.key][0];
    box[down] += step * ARROWS[event.key][1];
    confine(input, box);
    input.changed();
    event.target.scrollIntoView({ block: "nearest" });
  } else return;
  event.preventDefault();
}

function focusName(input, box) {
  const field = childFor(input.find(".regions"), box.name).querySelector(".name");
  field.focus({ preventScroll: true });
  field.select();
}
