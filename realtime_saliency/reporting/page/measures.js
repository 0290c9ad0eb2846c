// A region's numbers. This is measures.py for the browser, and tests hold the two equal.

const INSTANT = 1e-12; // seconds; so that a region on blank frames alone still has an area

export function measure({ size, maps, prior, edges, shown, tops }, boxes, error) {
  const present = new Float64Array(tops.length); // seconds in each sample
  const attended = new Float64Array(tops.length);
  let [area, expected, total, firstLeads] = [0, 0, 0, null];
  for (const { start, end, rectangles } of spells(boxes)) {
    const overlaps = [];
    for (let sample = 0; sample < tops.length && edges[sample] < end; sample++) {
      const seconds = Math.min(edges[sample + 1], end) - Math.max(edges[sample], start);
      if (seconds > 0) overlaps.push({ sample, seconds: seconds * shown[sample] });
    }
    for (const { sample, seconds } of overlaps) present[sample] += seconds;
    const weight = Math.max(sumOf(overlaps.map((each) => each.seconds)), INSTANT);
    total += weight;
    for (const rectangle of rectangles) {
      const { left, top, right, bottom } = rectangle;
      area += (weight * (right - left) * (bottom - top)) / (size[0] * size[1]);
      expected += weight * prior.sharesIn(rectangle, size)(0);
      const shareIn = maps.sharesIn(rectangle, size);
      for (const { sample, seconds } of overlaps) {
        attended[sample] += seconds * shareIn(sample);
        const [x, y] = tops[sample] ?? [];
        if (left <= x && x < right && top <= y && y < bottom) {
          firstLeads = Math.min(firstLeads ?? Infinity, Math.max(edges[sample], start));
        }
      }
    }
  }
  const seconds = sumOf(attended);
  const isSeen = present.some(Boolean);
  const share = Math.min(seconds / total, 1);
  expected = Math.min(expected / total, 1);
  return {
    share,
    area: Math.min(area / total, 1),
    expected,
    lift: expected && isSeen ? share / expected : null,
    verdict: isSeen ? verdictOn(share - expected, error) : "blank",
    seconds,
    firstLeads,
    overTime: Array.from(present, (time, sample) => (time ? attended[sample] / time : null)),
  };
}

export function verdictOn(difference, error) {
  if (error === null) return "error not measured";
  if (Math.abs(difference) <= error) return "too close to tell";
  return difference > 0 ? "more" : "less";
}

export function spanOf(box) {
  return [box.start ?? 0, box.end ?? Infinity];
}

/** Each stretch of time in which the region holds still, with the rectangles that it covers. */
function* spells(boxes) {
  const spans = boxes.map(spanOf);
  for (const [start, end] of intervals(spans.flat())) {
    const present = boxes.filter((_, at) => spans[at][0] <= start && end <= spans[at][1]);
    if (present.length) yield { start, end, rectangles: disjoint(present) };
  }
}

/** The union of boxes, cut into bands, so that an overlap counts once. */
function disjoint(boxes) {
  const rectangles = [];
  boxes.sort((a, b) => a.x - b.x);
  for (const [top, bottom] of intervals(boxes.flatMap((box) => [box.y, box.y + box.height]))) {
    for (const { x, width } of boxes.filter(({ y, height }) => y <= top && bottom <= y + height)) {
      const last = rectangles.at(-1);
      if (last?.top === top && x <= last.right) last.right = Math.max(last.right, x + width);
      else rectangles.push({ left: x, top, right: x + width, bottom });
    }
  }
  return rectangles;
}

function intervals(values) {
  const sorted = [...new Set(values)].sort((a, b) => a - b);
  return sorted.slice(1).map((value, at) => [sorted[at], value]);
}

function sumOf(values) {
  return values.reduce((sum, value) => sum + value, 0);
}
