// Saving the regions, the results and the page itself, and loading regions again.

import { contests } from "./comparison.js";
import { fromCsv, toCsv } from "./csv.js";
import { notify } from "./dom.js";
import { spanOf } from "./measures.js";
import { inputs, replaceBoxes } from "./state.js";

const BOX = ["x", "y", "width", "height"];
const TIMES = ["start", "end"];
const [OVERHANG, OVERRUN] = [1, 0.1]; // pixels and seconds, as in regions.py
const hasVideo = inputs.some((input) => input.duration);
const stem = inputs.length === 1 ? `${inputs[0].name.replace(/\.\w+$/, "")}.` : "";

export function offerSaving() {
  const boxesNow = () => JSON.stringify(inputs.map((input) => input.boxes));
  let saved = boxesNow();
  const onClick = (id, listener) => document.getElementById(id).addEventListener("click", listener);
  const picker = document.getElementById("regions-file");

  onClick("save-results", () => download("results.csv", toCsv(resultRows())));
  onClick("save-regions", () => {
    download("regions.csv", toCsv(regionRows()));
    saved = boxesNow();
  });
  onClick("save-page", () => {
    saved = boxesNow();
    download("report.html", pageWith(saved));
  });
  onClick("load-regions", () => picker.click());
  picker.addEventListener("change", async () => {
    const [file] = picker.files;
    try {
      const boxes = boxesIn(await file.text());
      replaceBoxes((input) => boxes.get(input), `Loaded the regions in ${file.name}.`);
    } catch (error) {
      notify(`${file.name} was not loaded: ${error.message}.`);
    }
    picker.value = "";
  });
  addEventListener("beforeunload", (event) => boxesNow() !== saved && event.preventDefault());
}

function download(name, text) {
  const type = name.endsWith(".csv") ? "text/csv" : "text/html";
  const href = URL.createObjectURL(new Blob([text], { type }));
  Object.assign(document.createElement("a"), { href, download: stem + name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** With one input there is no column for it, so that the file serves its next version too. */
function regionRows() {
  const columns = [
    "name",
    ...BOX,
    ...(hasVideo ? TIMES : []),
    ...(inputs.length > 1 ? ["input"] : []),
  ];
  const rowsOf = ({ name, boxes }) =>
    boxes.map((box) => columns.map((key) => (key === "input" ? name : box[key])));
  return [columns, ...inputs.flatMap(rowsOf)];
}

function resultRows() {
  const measures = ["share", "area", "expected", "lift", "verdict"];
  const rows = [
    [
      "input",
      "region",
      ...measures,
      "seconds",
      "first_leads",
      "against",
      "difference",
      "difference_verdict",
    ],
  ];
  for (const [name, entries] of contests()) {
    for (const { input, numbers, against = null, difference = null, verdict = null } of entries) {
      const times = input.duration ? [numbers.seconds, numbers.firstLeads] : [null, null];
      rows.push([
        input.name,
        name,
        ...measures.map((key) => numbers[key]),
        ...times,
        against,
        difference,
        verdict,
      ]);
    }
  }
  return rows;
}

/** The page as it first was, but for its boxes. Whatever the script drew, it draws again. */
function pageWith(boxes) {
  const page = document.documentElement.cloneNode(true);
  page.classList.remove("live");
  page.querySelector("#boxes").textContent = boxes.replaceAll("<", "\\u003c");
  // The plain list of regions, for viewers with no scripts, would be out of date.
  for (const each of page.querySelectorAll(
    ".boxes, .regions, .lanes, #notice, .measured noscript",
  )) {
    each.replaceChildren();
  }
  for (const video of page.querySelectorAll("video")) {
    video.removeAttribute("src");
    video.controls = true;
  }
  for (const button of page.querySelectorAll(".play")) button.textContent = "Play";
  return `<!doctype html>\n${page.outerHTML}`;
}

/** By input, the boxes in a regions file. */
function boxesIn(text) {
  const { headings, records, isRagged } = fromCsv(text);
  const isKnown = (heading) => ["name", ...BOX, ...TIMES, "input"].includes(heading);
  if (
    isRagged ||
    !headings.every(isKnown) ||
    !["name", ...BOX].every((key) => headings.includes(key))
  ) {
    throw new Error("it is not as this page saves it. The command's --regions reads any table");
  }
  const stray = records.find((row) => row.input && !inputs.some(({ name }) => name === row.input));
  if (stray) throw new Error(`“${stray.name}” is for ${stray.input}, which is not on this page`);
  return new Map(
    inputs.map((input) => {
      const own = new Set(records.filter((row) => row.input === input.name).map((row) => row.name));
      const applies = (row) => (row.input ? row.input === input.name : !own.has(row.name));
      return [input, records.filter(applies).map((row) => checkedBox(row, input))];
    }),
  );
}

function checkedBox(row, input) {
  const refuse = (cause) => {
    throw new Error(`the region “${row.name}” ${cause}`);
  };
  const [x, y, width, height] = BOX.map((key) => Number(row[key] || Number.NaN));
  const times = TIMES.map((key) => (row[key] ? Number(row[key]) : null));
  if (!row.name || [x, y, width, height, ...times].some(Number.isNaN)) {
    refuse("needs a name and plain numbers. The command's --regions reads any table");
  }
  const box = { name: row.name, x: Math.max(x, 0), y: Math.max(y, 0) };
  box.width = Math.min(x + width, input.width) - box.x;
  box.height = Math.min(y + height, input.height) - box.y;
  const overhang = Math.max(-x, -y, x + width - input.width, y + height - input.height);
  if (overhang > OVERHANG || Math.min(box.width, box.height) <= 0) {
    refuse(`goes outside ${input.name}, which is ${input.width} × ${input.height}`);
  }
  if (!input.duration && (times[0] || times[1] !== null))
    refuse(`has times, and ${input.name} is a photograph`);
  if (Math.max(...times) > input.duration + OVERRUN) refuse(`goes past the end of ${input.name}`);
  [box.start, box.end] = times.map((time) => (time === null ? null : input.snapped(time)));
  const [start, end] = spanOf(box);
  if (start >= Math.min(end, input.duration ?? Infinity)) refuse("must end after it starts");
  return box;
}
