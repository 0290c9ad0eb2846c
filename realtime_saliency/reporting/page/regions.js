// The list of regions beside the picture: their numbers, names, places and times.

import { confine, isOnShow } from "./boxes.js";
import { childFor, fill, fromTemplate, notify, reconcile } from "./dom.js";
import { spanOf } from "./measures.js";
import { colourOf, inputs, remove, rename, replaceBoxes } from "./state.js";
import { clock, percent } from "./text.js";

const VERDICTS = {
  more: "Gets more than its size and place explain",
  less: "Gets less than its size and place would",
  "too close to tell": "Too close to tell from what is expected",
  "error not measured": "No verdict, since this model's error is not measured",
  blank: "The picture is blank here",
};

export function showRegions(input) {
  input.addEventListener("change", () =>
    reconcile(
      input.find(".regions"),
      [...input.regions.keys()],
      (name) => createRegion(input, name),
      (element, name) => updateRegion(input, element, name),
    ),
  );
}

/** A bar for the share, with a mark at what is expected. `full` is the share at its right end. */
export function drawBar(element, { share, expected }, full = 1) {
  element.querySelector(".filled").style.width = `${(100 * share) / full}%`;
  element.querySelector(".mark").style.left = `${(100 * expected) / full}%`;
}

function createRegion(input, name) {
  const element = fromTemplate("region");
  const on = (selector, type, listener) =>
    element.querySelector(selector).addEventListener(type, listener);
  const boxes = () => input.regions.get(element.item).boxes;
  element.classList.toggle("timeless", !input.duration);
  element.querySelector(".name").value = name;
  element.querySelector(".copy").hidden = inputs.length === 1;
  on(".name", "change", ({ target }) => {
    const old = element.item;
    target.value = target.value.trim() || old;
    if (target.value === old) return;
    // Unless it joins another region, the element stays, with the focus or a click under way.
    if (!input.regions.has(target.value)) element.item = target.value;
    rename(old, target.value);
  });
  on(".delete", "click", () => remove(input, boxes()));
  on(".copy", "click", () => copyToOthers(input, boxes()));
  on(".split", "click", () => split(input, boxes()));
  on("details", "toggle", () => input.changed());
  return element;
}

function updateRegion(input, element, name) {
  const { boxes, numbers } = input.regions.get(name);
  element.style.setProperty("--colour", colourOf(name));
  element.querySelector(".verdict").dataset.verdict = numbers.verdict;
  drawBar(element, numbers);
  fill(element, {
    ".share": percent(numbers.share),
    ".verdict": VERDICTS[numbers.verdict],
    ".area": percent(numbers.area),
    ".expected": percent(numbers.expected),
    ".lift": numbers.lift === null ? "–" : `${numbers.lift.toFixed(1)}×`,
    ".seconds": `${numbers.seconds.toFixed(1)} s`,
    ".leads": numbers.firstLeads === null ? "never" : clock(numbers.firstLeads),
  });
  reconcile(
    element.querySelector(".places"),
    element.querySelector("details").open ? boxes : [],
    (box) => createPlace(input, box),
    (place, box) => updatePlace(input, place, box),
  );
}

function createPlace(input, box) {
  const element = fromTemplate("place");
  for (const field of element.querySelectorAll(".timed input")) field.step = input.attention.step;
  element.addEventListener("change", ({ target: { name, valueAsNumber } }) => {
    if (name === "start" || name === "end") setTime(input, box, name, valueAsNumber);
    else if (Number.isFinite(valueAsNumber))
      confine(input, Object.assign(box, { [name]: valueAsNumber }));
    input.changed();
  });
  element.addEventListener("click", ({ target: { dataset } }) => {
    if (!dataset.sets) return;
    setTime(input, box, dataset.sets, input.time);
    input.changed();
  });
  return element;
}

function updatePlace(input, element, box) {
  const values = { ...box, start: box.start ?? 0, end: box.end ?? input.duration };
  for (const field of element.querySelectorAll("input"))
    field.value = Number(values[field.name]?.toFixed(3));
}

/** An emptied field means the video's own start or end. */
function setTime(input, box, key, seconds) {
  const time = Number.isNaN(seconds) ? null : input.snapped(seconds);
  const moved = { ...box, [key]: key === "end" && time === input.duration ? null : time };
  const [start, end] = spanOf(moved);
  if (start < Math.min(end, input.duration)) Object.assign(box, moved);
  else notify(`“${box.name}” must end after it starts.`);
}

async function split(input, boxes) {
  const time = input.snapped(input.time);
  const box = boxes.find((each) => isOnShow(input, each));
  if (!box || time <= spanOf(box)[0] || time >= (box.end ?? input.duration)) {
    notify(`First go to a moment within the time of “${boxes[0].name}”.`);
    return;
  }
  const later = { ...box, start: time };
  box.end = time;
  input.boxes = [...input.boxes, later];
  input.dispatchEvent(new CustomEvent("seek", { detail: time }));
  await input.changed();
  childFor(input.find(".boxes"), later).focus();
}

function copyToOthers(source, boxes) {
  const [{ name }] = boxes;
  const withCopies = (input) => [
    ...input.boxes.filter((box) => box.name !== name),
    ...boxes.flatMap((box) => copyOf(box, source, input)),
  ];
  const choose = (input) => (input === source ? input.boxes : withCopies(input));
  replaceBoxes(choose, `Copied “${name}”. Move it wherever it differs.`);
}

/** At the same relative place, and at the same time if the other input lasts that long. */
function copyOf(box, source, input) {
  const [across, down] = [input.width / source.width, input.height / source.height];
  const timeOf = (time) => (time !== null && time < input.duration ? input.snapped(time) : null);
  const copy = {
    name: box.name,
    x: Math.round(box.x * across),
    y: Math.round(box.y * down),
    width: Math.round(box.width * across),
    height: Math.round(box.height * down),
    start: timeOf(box.start),
    end: timeOf(box.end),
  };
  confine(input, copy);
  const [start, end] = spanOf(copy);
  const isTooLate = input.duration && Math.max(start, box.start) >= Math.min(end, input.duration);
  return isTooLate ? [] : [copy];
}
