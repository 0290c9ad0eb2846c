// Reads the maps that attention.py stored, and integrates them as core.py does.

import { bytesOf, clamp } from "./dom.js";

export class Maps {
  static async unpack({ shape, packed }) {
    const stream = new Blob([bytesOf(packed)]).stream();
    const inflated = new Response(stream.pipeThrough(new DecompressionStream("deflate")));
    return new Maps(shape, new Uint8Array(await inflated.arrayBuffer()));
  }

  constructor([count, rows, columns], bytes) {
    Object.assign(this, { rows, columns, values: new Float32Array(count * rows * columns) });
    const { values } = this;
    for (let at = 0; at < values.length; ) {
      const first = at;
      const levels = new Uint16Array(columns);
      let total = 0;
      for (let row = 0; row < rows; row++) {
        let step = 0;
        for (let column = 0; column < columns; column++, at++) {
          step += bytes[at] + 256 * bytes[values.length + at] - 128;
          levels[column] += step;
          const square = levels[column] * levels[column];
          values[at] = square * square;
          total += values[at];
        }
      }
      for (let cell = first; cell < at; cell++) values[cell] /= total || 1;
    }
  }

  /** A function from a map's number to its share in this rectangle of a picture of this size. */
  sharesIn({ left, top, right, bottom }, [width, height]) {
    const { values, rows, columns } = this;
    const down = cellShares(top / height, bottom / height, rows);
    const across = cellShares(left / width, right / width, columns);
    return (map) => {
      let share = 0;
      for (let y = 0; y < down.weights.length; y++) {
        const start = (map * rows + down.first + y) * columns + across.first;
        let sum = 0;
        for (let x = 0; x < across.weights.length; x++)
          sum += values[start + x] * across.weights[x];
        share += sum * down.weights[y];
      }
      return share;
    };
  }
}

/** How much of each cell's tent lies between two edges, which are given from 0 to 1. */
function cellShares(from, to, cells) {
  const tentUpTo = (offset) => clamp(offset, -1, 1) * (1 - Math.min(Math.abs(offset), 1) / 2);
  const mass = (at, centre) =>
    tentUpTo(at - centre) + tentUpTo(at + centre) + tentUpTo(at + centre - 2 * cells);
  const first = Math.max(Math.floor(cells * from) - 1, 0);
  const length = Math.min(Math.ceil(cells * to) + 1, cells) - first;
  const weights = Float64Array.from({ length }, (_, cell) => {
    const centre = first + cell + 0.5;
    return mass(cells * to, centre) - mass(cells * from, centre);
  });
  return { first, weights };
}
