// The inputs and their boxes. Views change the boxes, call `changed`, and redraw when told.

import { Maps } from "./attention.js";
import { notify } from "./dom.js";
import { measure } from "./measures.js";

// The heat is blue to yellow, so regions take the other hues. White text reads on each.
const COLOURS = ["#d1227f", "#c65500", "#8347e6", "#0d7f75", "#8c6239", "#c42b2b", "#55657a"];
const colours = new Map();
let coloursGiven = 0;

class Input extends EventTarget {
  /** By name, each region's boxes and numbers. */
  regions = new Map();
  /** The moment on show, in seconds. */
  time = 0;
  #unpacked;

  constructor(element, boxes) {
    super();
    Object.assign(this, JSON.parse(element.querySelector(".facts").textContent), {
      element,
      boxes,
    });
    [this.width, this.height] = this.attention.size;
    for (const box of boxes) colourOf(box.name);
  }

  find(selector) {
    return this.element.querySelector(selector);
  }

  async changed() {
    if (this.boxes.length) await this.#unpack();
    const before = this.regions;
    this.regions = new Map();
    for (const box of this.boxes) {
      if (!this.regions.has(box.name)) this.regions.set(box.name, { boxes: [] });
      this.regions.get(box.name).boxes.push(box);
    }
    for (const [name, region] of this.regions) {
      const old = before.get(name);
      region.key = JSON.stringify(region.boxes);
      region.numbers =
        old?.key === region.key ? old.numbers : measure(this.attention, region.boxes, this.error);
    }
    this.dispatchEvent(new Event("change"));
  }

  /** The nearest time at which samples part. Between those, the page could only estimate. */
  snapped(time) {
    const nearer = (a, b) => (Math.abs(b - time) < Math.abs(a - time) ? b : a);
    return this.attention.edges.reduce(nearer);
  }

  /** A name that no region on the page has. */
  freshName() {
    const taken = new Set(inputs.flatMap((input) => input.boxes.map((box) => box.name)));
    let number = 1;
    while (taken.has(`Region ${number}`)) number++;
    return `Region ${number}`;
  }

  #unpack() {
    this.#unpacked ??= Promise.all(
      ["maps", "prior"].map(async (key) => {
        this.attention[key] = await Maps.unpack(this.attention[key]);
      }),
    );
    return this.#unpacked;
  }
}

const givenBoxes = JSON.parse(document.getElementById("boxes").textContent);
export const inputs = Array.from(
  document.querySelectorAll(".input"),
  (element, at) => new Input(element, givenBoxes[at]),
);

export function colourOf(name) {
  if (!colours.has(name)) colours.set(name, COLOURS[coloursGiven++ % COLOURS.length]);
  return colours.get(name);
}

/** On every input, since regions of one name are one thing. */
export function rename(old, name) {
  if (!colours.has(name)) colours.set(name, colourOf(old));
  const apply = (input) => input.boxes.map((box) => (box.name === old ? { ...box, name } : box));
  const isMerge = inputs.some((input) => input.regions.has(old) && input.regions.has(name));
  return replaceBoxes(apply, isMerge && `“${old}” is now a part of “${name}”.`);
}

/** Give each input the boxes that `choose` returns. With a message, offer to undo it. */
export function replaceBoxes(choose, message) {
  const before = new Map(inputs.map((input) => [input, input.boxes]));
  for (const input of inputs) input.boxes = choose(input);
  const touched = new Set(inputs.filter((input) => input.boxes !== before.get(input)));
  if (message) {
    notify(message, () =>
      replaceBoxes((input) => (touched.has(input) ? before.get(input) : input.boxes)),
    );
  }
  return Promise.all(Array.from(touched, (input) => input.changed()));
}

export function remove(input, boxes) {
  const rest = (each) =>
    each === input ? each.boxes.filter((box) => !boxes.includes(box)) : each.boxes;
  input.find(".add").focus({ preventScroll: true });
  return replaceBoxes(rest, `Deleted “${boxes[0].name}”.`);
}
