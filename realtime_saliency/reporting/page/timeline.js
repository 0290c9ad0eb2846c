// A video's player, and its timeline of focus and of each region's share.

import { bytesOf, clamp, fill, fromTemplate, reconcile } from "./dom.js";
import { colourOf } from "./state.js";
import { clock } from "./text.js";

const FOCUS = Symbol("the first lane");
const INTO_FRAME = 1e-3; // seconds; players round a frame's time either way
const FADE_IN = 0.5; // seconds
const TICK_STEPS = [0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, Infinity];

export function showTimeline(input) {
  addPlayer(input);
  drawAxis(input);
  input.addEventListener("change", () =>
    reconcile(
      input.find(".lanes"),
      [FOCUS, ...input.regions.keys()],
      () => fromTemplate("lane"),
      (lane, key) => (key === FOCUS ? drawFocus(input, lane) : drawShare(input, lane, key)),
    ),
  );
}

function addPlayer(input) {
  const [video, slider, button] = ["video", ".seek", ".play"].map((each) => input.find(each));
  const show = (time) => {
    input.time = clamp(time, 0, input.duration);
    slider.value = input.time;
    slider.ariaValueText = clock(input.time);
    input.find(".playhead").style.left = `${(100 * input.time) / input.duration}%`;
    fill(input.element, { ".clock": `${clock(input.time)} / ${clock(input.duration)}` });
    input.dispatchEvent(new Event("time"));
  };
  const seek = (time) => {
    show(time);
    video.currentTime = input.time + INTO_FRAME;
  };
  const follow = () => {
    button.textContent = video.paused ? "Play" : "Pause";
    show(video.currentTime);
    if (!video.paused) requestAnimationFrame(follow);
  };

  // Browsers seek badly in a long data URL.
  const base64 = video.querySelector("source").getAttribute("src").split(",")[1];
  video.src = URL.createObjectURL(new Blob([bytesOf(base64)], { type: "video/mp4" }));
  video.controls = false;
  video.addEventListener("play", follow);
  button.addEventListener("click", () => (video.paused ? video.play() : video.pause()));
  slider.addEventListener("input", () => seek(slider.valueAsNumber));
  input.addEventListener("seek", (event) => seek(event.detail));
  // The slider is for the keyboard alone, since on some phones a tap does not move one.
  const timeline = input.find(".timeline");
  const scrub = ({ clientX }) => {
    const { left, width } = timeline.getBoundingClientRect();
    seek((input.duration * (clientX - left)) / width);
  };
  timeline.addEventListener("click", scrub);
  timeline.addEventListener("pointermove", (event) => event.buttons === 1 && scrub(event));
  for (const shot of input.element.querySelectorAll(".shot")) {
    shot.addEventListener("click", () => {
      seek(Number(shot.dataset.time));
      video.scrollIntoView({ block: "nearest" });
    });
  }
  // Many videos open on black, which is nothing to draw on or to print.
  const { edges, shown } = input.attention;
  const opening = shown.findIndex(Boolean);
  if (opening > 0) seek(edges[opening] + FADE_IN);
  else show(0);
}

function drawAxis(input) {
  const step = TICK_STEPS.find((each) => input.duration / each <= 6);
  const ticks = [];
  for (let time = 0; time < 0.94 * input.duration; time += step) {
    const tick = document.createElement("span");
    tick.textContent = step < 1 ? clock(time) : clock(time).slice(0, -2);
    tick.style.left = `${(100 * time) / input.duration}%`;
    ticks.push(tick);
  }
  input.find(".axis").replaceChildren(...ticks);
}

function drawFocus(input, lane) {
  const { focus, shown } = input.attention;
  const values = focus.map((value, sample) => (shown[sample] ? value : null));
  drawLane(input, lane, "Focus", values, 1);
  const cuts = input.cuts.map((time) => `M${(1000 * time) / input.duration},0V100`);
  lane.querySelector(".cuts").setAttribute("d", cuts.join(""));
}

/** All regions' lanes have one scale, so that their heights compare. */
function drawShare(input, lane, name) {
  const peaks = Array.from(input.regions.values(), ({ numbers }) => Math.max(...numbers.overTime));
  const full = Math.max(Math.ceil(10 * Math.max(...peaks)) / 10, 0.1);
  lane.style.setProperty("--colour", colourOf(name));
  drawLane(input, lane, name, input.regions.get(name).numbers.overTime, full);
}

function drawLane(input, lane, label, values, full) {
  const x = (edge) => ((1000 * input.attention.edges[edge]) / input.duration).toFixed(1);
  const steps = values.map((value, sample) => {
    if (value === null) return "";
    const y = (100 - (100 * value) / full).toFixed(1);
    const opening = (values[sample - 1] ?? null) === null ? `M${x(sample)},102V${y}` : "";
    const closing = (values[sample + 1] ?? null) === null ? `H${x(sample + 1)}V102` : "";
    return `${opening}L${(x(sample) / 2 + x(sample + 1) / 2).toFixed(1)},${y}${closing}`;
  });
  lane.querySelector(".curve").setAttribute("d", steps.join(""));
  fill(lane, { ".label": `${label}, 0 to ${Math.round(100 * full)}%` });
}
